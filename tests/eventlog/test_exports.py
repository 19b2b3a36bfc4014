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
    assert "set `lifecycle`" in refusal(content)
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
