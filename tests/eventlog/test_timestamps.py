from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidLog
from tests.eventlog.samples import at, dated, times


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-03-27T21:10:00",
        "2026-03-27 21:10",
        "2026-03-27T21:10:00.000000000Z",
        "2026-03-27T22:10:00+01:00",
        "2026-03-27 15:40:00-0530",
        "2026-03-27 22:10:00+01",
        "2026-03-27 21:10:00 UTC",
        "2026-03-27T22:10:00+01:00[Europe/Berlin]",
        "2026/03/27 21:10:00.000",
        "27.03.2026 21:10",
        "27.03.26 21:10",
        "27-03-2026 21:10:00,000",
        "3/27/2026 9:10 PM",
        "3/27/26 21:10",
        "27 March 2026 21:10",
        "27-Mar-2026 21:10",
        "Mar 27, 2026, 9:10:00\u202fPM",
        "Fri, 27 Mar 2026 21:10:00 GMT",
        "27MAR2026 21:10",
        "2026年3月27日 21:10",
        "20260327211000",
        "20260327T211000Z",
        "1774645800",
        "1774645800000",
        "46108.881944444",
    ],
)
def test_spellings(read, stamp):
    assert times(read(dated(stamp))) == [at("2026-03-27 21:10")]


def test_a_packed_date_is_never_seconds_since_1970(read):
    assert times(read(dated("20260302"))) == [at("2026-03-02")]


def test_noon_and_midnight(read):
    stamps = "2026-03-01 12:05 AM", "2026-03-01 12:05 PM", "2026-03-01"
    assert times(read(dated(*stamps))) == [at("00:05"), at("12:05"), at("00:00")]


def test_a_column_has_one_format(read):
    found = times(read(dated("01/02/2020", "05/02/2020", "13/02/2020")))
    assert found == [at("2020-02-01"), at("2020-02-05"), at("2020-02-13")]


def test_ambiguous_dates_are_refused_until_the_task_settles_them(read, refusal):
    content = dated("01/02/2020 09:00", "05/02/2020 09:00")
    assert 'Set `date_format` in [log] to "%d/%m/%Y" or "%m/%d/%Y"' in refusal(content)
    assert times(read(content, date_format="%d/%m/%Y"))[0] == at("2020-02-01 09:00")
    assert times(read(content, date_format="%m/%d/%Y %H:%M"))[0] == at("2020-01-02 09:00")


def test_the_end_column_settles_the_start_column(read):
    (trace,) = read("case,activity,start,end\n1,A,01/02/2020,13/02/2020\n")
    assert trace.events[0].start == at("2020-02-01")


@pytest.mark.parametrize(
    "stamp",
    ["not-a-date", "", "2026-02-30 09:00", "2026-03-01 25:00", "2026-03-01 09:00 CET", "13/03/2026", "46083"],
)
def test_one_bad_date_is_refused_by_its_row(refusal, stamp):
    assert "row 3" in refusal(dated("2026-03-01 09:00", stamp, "2026-03-02 09:00"))


@pytest.mark.parametrize("stamps", [("24:00.0", "43:00.0"), ("09:00", "09:10"), ("1", "2"), ("2.02603E+13",)])
def test_what_excel_left_of_dates_is_refused(refusal, stamps):
    assert "is not a date" in refusal(dated(*stamps))


def test_a_placeholder_for_never_is_refused(refusal):
    assert "row 3: the timestamp ('timestamp') is not between" in refusal(dated("2026-03-01", "9999-12-31"))


def test_both_orders_of_day_and_month_in_one_column_are_refused(refusal):
    assert "row 4" in refusal(dated("13/02/2020", "14/02/2020", "02/15/2020"))


def test_a_stated_format_reads_what_nothing_else_does_and_is_held_to(read, refusal):
    assert times(read(dated("01-MAR-26 09.10.00"), date_format="%d-%b-%y %H.%M.%S")) == [at("09:10")]
    assert "does not fit `date_format`" in refusal(dated("02/13/2020"), date_format="%d/%m/%Y")
    assert "`date_format`" in refusal(dated("02/13/2020"), date_format="dd/MM/yyyy")


def test_the_timezone_applies_only_where_there_is_no_offset(read):
    content = dated("2026-01-15 09:00", "2026-07-15 09:00", "2026-07-15 09:00Z")
    expected = ["2026-01-15 08:00", "2026-07-15 07:00", "2026-07-15 09:00"]
    assert times(read(content, timezone="Europe/Berlin")) == list(map(at, expected))


def test_hours_that_the_clocks_skip_or_repeat_are_read_as_in_a_request(log_of):
    log = log_of(dated("2026-03-29 02:30", "2026-10-25 02:30"), timezone="Europe/Berlin")
    assert times(log.traces()) == [at("2026-03-29 02:30+01:00"), at("2026-10-25 02:30+02:00")]
    assert "repeated or skipped: 2" in log.notes[0]


def test_swapped_start_and_end_are_refused(refusal):
    assert "ends before it starts" in refusal("case,activity,start,end\n1,A,2026-03-02,2026-03-01\n")


@settings(max_examples=40)
@given(
    st.lists(st.datetimes(datetime(1995, 1, 1), datetime(2040, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m-%d-%y", "%y/%m/%d", "%d.%m.%Y", "%d %b %y"]),
)
def test_dates_are_read_rightly_or_called_ambiguous(read, moments, spelling):
    content = dated(*(moment.strftime(f"{spelling} %H:%M:%S.%f") for moment in moments))
    try:
        traces = read(content)
    except InvalidLog as error:
        assert "ambiguous" in str(error)
        traces = read(content, date_format=spelling)
    assert times(traces) == [moment.replace(tzinfo=UTC).timestamp() for moment in moments]
