"""Exports that are easy to misread."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pytest

from app.eventlog.reading import read_log
from app.eventlog.task import LogSource, read_task
from tests.eventlog.samples import EXPORTS, at, dated, event, named, times, xes


def export(name):
    return (EXPORTS / name).read_bytes()


def minutes(traces):
    return [(e.activity, e.start and (e.timestamp - e.start) / 60) for e in traces[0].events]


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("engine-table.csv", [("Review", 60), ("Escalate", 60)]),
        ("lifecycle-under-status.csv", [("Register", None), ("Repair", 30)]),
        ("lifecycle-start-end.csv", [("Check", 10), ("Pay", 5)]),
        ("complete-before-start.csv", [("Remind", 0), ("Remind", 0)]),
        ("newest-first.csv", [("Open", None), ("Assign", None), ("Close", None)]),
        ("tie-by-start.csv", [("Review", 60), ("Notify", 0)]),
        ("case-end-date.csv", [("Register", None), ("Pay", None)]),
        ("clock-column.csv", [("Register", None), ("Check", None), ("Pay", None)]),
    ],
)
def test_steps(read, name, steps):
    assert minutes(read(export(name))) == steps


def test_a_status_of_the_whole_case_is_no_lifecycle(read):
    traces = read("case,activity,status\n1,A,started\n1,B,started\n2,A,completed\n")
    assert [trace.activities for trace in traces] == [("A", "B"), ("A",)]


def test_a_status_that_is_only_mostly_a_lifecycle_is_refused(read, refusal):
    content = export("lifecycle-under-status.csv").replace(b"schedule", b"parked")
    assert "set `lifecycle = " in refusal(content)
    assert len(read(content, lifecycle="")[0].events) == 4


def test_several_dates_that_could_replace_the_cases_own_are_refused(refusal):
    rows = "1,A,2026-03-09,2026-03-01,2026-03-02\n1,B,2026-03-09,2026-03-03,2026-03-04\n"
    assert "'made', 'seen' could each be the timestamp" in refusal("case,activity,end,made,seen\n" + rows)


def test_a_clock_under_an_unknown_header_is_not_dropped(read, refusal):
    content = "case,activity,Date,Um\n1,A,2026-03-01,09:10\n"
    assert 'timestamp = ["Date", "Um"]' in refusal(content)
    assert times(read(content, timestamp="Date")) == [at("00:00")]
    assert "'46082 09:10' in 'Date' + 'Hour'" in refusal("case,activity,Date,Hour\n1,A,46082,09:10\n")


@pytest.mark.parametrize(
    "stamp",
    [
        "14-MAR-24 04.05.00.000000 PM",
        "14-MAR-2024 17.05.00 +01:00",
        "2024-03-14-16.05.00.000000",
        "14MAR2024:16:05:00",
        "14MAR24:16:05:00.000",
        "Thu Mar 14 16:05:00 UTC 2024",
        "Thu Mar 14 17:05:00 GMT+01:00 2024",
    ],
)
def test_the_spellings_of_oracle_db2_sas_and_java(read, stamp):
    assert times(read(dated(stamp))) == [at("2024-03-14 16:05")]


def test_times_in_any_spelling_are_never_passed_over(read, refusal):
    assert 'timestamp = "CHANGED_AT"' in refusal(export("oracle-dates.csv"))
    assert read(export("oracle-dates.csv"), timestamp="CHANGED_AT")[0].activities == ("Register", "Pay")
    assert "'when' may hold it" in refusal("case,activity,when\n1,A,14 mars 2024 à 16:05\n")


def test_saps_midnight_ends_the_day(read, refusal):
    assert times(read("case,activity,UDATE,UTIME\n1,A,20260228,240000\n")) == [at("00:00")]
    assert times(read(dated("2026-02-28 24:00:00"))) == [at("00:00")]
    assert "is not a date" in refusal(dated("2026-02-28 24:00:01"))


def test_nan_is_a_blank(read):
    task = read_task(EXPORTS / "nan-for-blank.toml")
    traces = read_log(task.log, task.columns).traces()
    assert [task.outcome.label(trace) for trace in traces] == [False, True, False, True]
    assert read("case,activity,resource\nnan,A,nan\n")[0].events[0].resource is None


def test_rs_na_is_a_blank_but_a_region_or_a_case_is_not(read):
    (trace,) = read("case,activity,resource,result\nNA,A,Ann,lost\nNA,B,NA,NA\n", "result")
    assert trace.case_id == "NA"
    assert [event[3:] for event in trace.events] == [("Ann", {"result": "lost"}), (None, {})]
    traces = read("case,activity,region\n1,A,NA\n1,B,NA\n2,A,EU\n", "region")
    assert traces[0].events[0].attributes == {"region": "NA"}


@pytest.mark.parametrize(
    ("key", "default", "first", "second"),
    [
        ("transition", "complete", "start", None),
        ("transition", "start", None, "complete"),
        ("state", None, "Open.Running.InProgress", "Closed.Completed"),
    ],
)
def test_xes_defaults_and_states(read, key, default, first, second):
    def said(word):
        return f'<string key="lifecycle:{key}" value="{word}"/>' if word else ""

    steps = event("A", more=said(first)) + event("A", "2026-03-01T09:10:00Z", said(second))
    defaults = f'<global scope="event">{named("?")}{said(default)}</global>'
    assert minutes(read(xes(named("1") + steps).replace("<trace>", defaults + "<trace>"))) == [("A", 10)]


def test_a_file_of_another_kind_is_called_by_its_name(refusal):
    for content in (export("ocel.csv"), '{"ocel:global-log": {}}', "<log><objects/><events/></log>"):
        assert "object-centric" in refusal(content)
    assert "it is JSON" in refusal('[{"case": 1, "activity": "A"}]')
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE events (activity)")
        assert "SQLite database; export" in refusal(database.serialize())


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_a_zip_archive_of_one_log_is_read(read, refusal):
    inside = zipfile.ZipFile(EXPORTS / "zipped.zip").read("log.csv")
    assert list(read_log(LogSource(path=EXPORTS / "zipped.zip")).traces()) == read(inside)
    assert read(zipped(**{"log.csv": inside, "__MACOSX/._log.csv": "x"})) == read(inside)
    assert "archive of 2 files" in refusal(zipped(a=inside, b=inside))
    assert "too large" in refusal(zipped(log="1,A\n" * 10**7))


@pytest.mark.parametrize(
    "day",
    ["{}-MAI-24", "{}OKT24", "{}. März 2024", "{} de marzo de 2024", "March {}th, 2024", "2024년 3월 {}일"],
)
@pytest.mark.parametrize(("header", "cell"), [("", ""), (",end_date", ",2024-12-01")])
def test_dates_in_any_language_are_never_passed_over(refusal, day, header, cell):
    rows = "".join(f'1,A,"{day.format(number)}"{cell}\n' for number in (15, 14))
    message = refusal(f"case,activity,CHANGED_AT{header}\n{rows}")
    assert "'CHANGED_AT'" in message and "`timestamp" in message


@pytest.mark.parametrize(
    "clocks", [("140000", "91000"), ("1400", "0910"), ("14.00.00", "09.10.00"), ("14h00", "9h10")]
)
@pytest.mark.parametrize(("day", "key"), [("Date", "timestamp"), ("Start", "start")])
def test_a_clock_without_colons_is_not_dropped(refusal, clocks, day, key):
    content = "case,activity,{},CPUTM\n1,B,20260301,{}\n1,A,20260301,{}\n".format(day, *clocks)
    assert f'`{key} = ["{day}", "CPUTM"]`' in refusal(content)


def test_a_packed_clock_is_read_once_it_is_named(read):
    content = "case,activity,Date,CPUTM\n1,B,20260301,140000\n1,A,20260301,91000\n"
    assert times(read(content, timestamp=["Date", "CPUTM"])) == [at("09:10"), at("14:00")]


def test_amounts_and_staff_numbers_are_no_clocks(read):
    rows = "1,A,20260301,100001,20000,12,17500\n1,B,20260302,100002,20000,30,12000\n"
    assert read("case,activity,Date,User,Loan,Items,Cost\n" + rows)[0].activities == ("A", "B")


def test_the_end_of_the_case_is_no_end_of_its_steps(read):
    plain = export("case-end-date.csv")
    assert read(plain.replace(b"created_at", b"start_time")) == read(plain)
    rows = "1,B,2026-02-01,2026-03-09,2026-03-01 10:00\n1,A,2026-02-01,2026-03-09,2026-03-01 09:00\n"
    assert times(read("case,activity,start_date,end_date,made\n" + rows)) == [at("09:00"), at("10:00")]


def test_cases_with_one_step_done_and_one_running_keep_their_ends(read):
    rows = "".join(f"{n},A,2026-03-01 09:00,2026-03-01 09:10\n{n},B,2026-03-01 09:20,\n" for n in range(9))
    assert minutes(read("case,activity,start,end\n" + rows)) == [("A", 10)]


@pytest.mark.parametrize(("word", "category"), [("None", "None"), ("N/A", "N/A"), ("#N/A", None)])
def test_a_word_for_nobody_is_no_resource(read, word, category):
    (trace,) = read(f"case,activity,resource,cover\n1,A,{word},{word}\n1,B,Nan,full\n", "cover")
    assert [event.resource for event in trace.events] == [None, "Nan"]
    assert trace.events[0].attributes.get("cover") == category


@pytest.mark.parametrize("blank", ["", "None"])
def test_flowables_reasons_come_with_what_its_api_lacks(log_of, blank):
    rows = f"1,A,userTask,{blank}\n1,B,userTask,boundary event (late)\n"
    log = log_of("PROC_INST_ID_,ACT_NAME_,ACT_TYPE_,DELETE_REASON_\n" + rows)
    assert log.activities == {"A"}
    assert any("leave the column out" in note for note in log.notes)
