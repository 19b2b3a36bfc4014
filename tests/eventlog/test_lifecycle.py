import pytest

from app.eventlog.reading import read_without_task
from app.eventlog.task import LogSource
from tests.eventlog.samples import at, csv_text


def rows(*lines, more=()):
    cells = (line.split() for line in lines)
    header = ("case", "activity", "lifecycle", "timestamp", *more)
    return csv_text([header, *(("1", a, b, f"2026-03-01 {clock}", *rest) for a, b, clock, *rest in cells)])


def minutes(traces):
    return [(e.activity, e.start and (e.timestamp - e.start) / 60) for e in traces[0].events]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["A start 09:00", "A complete 09:10", "B START 10:00", "B COMPLETE 10:05"], [("A", 10), ("B", 5)]),
        (["A start 09:00", "B start 09:01", "B complete 09:03", "A complete 09:10"], [("B", 2), ("A", 10)]),
        (["A start 09:00", "A start 09:01", "A complete 09:03", "A complete 09:10"], [("A", 3), ("A", 9)]),
        (["A complete 08:00", "A start 09:00", "A complete 09:10"], [("A", None), ("A", 10)]),
        (["A start 08:00", "A start 09:00", "A complete 09:10"], [("A", 10)]),
        (["A start 08:00", "A ate_abort 08:30", "A complete 09:10"], [("A", None)]),
        (["A schedule 08:00", "A start 09:00", "A suspend 09:05", "A complete 09:10"], [("A", 10)]),
        (["A complete 09:10", "A start 09:10", "A start 09:00", "A complete 09:30"], [("A", 10), ("A", 20)]),
        (["A start 09:00", "A assign 09:10", "B closed 09:20"], [("A", None), ("A", None), ("B", None)]),
    ],
    ids=[
        "any letter case",
        "nested",
        "first in, first out",
        "an end with no start",
        "a start with no end",
        "aborted",
        "passing transitions",
        "back to back",
        "never complete, so every row is an event",
    ],
)
def test_starts_pair_with_completions(read, lines, expected):
    assert minutes(read(rows(*lines))) == expected


@pytest.mark.parametrize("header", ["resource", "concept:instance"])
def test_parallel_runs_of_one_activity_are_told_apart(read, header):
    lines = "A start 09:00 x", "A start 09:01 y", "A complete 09:03 y", "A complete 09:10 x"
    assert minutes(read(rows(*lines, more=[header]))) == [("A", 2), ("A", 10)]


def test_a_step_keeps_what_only_its_start_row_says(read):
    (trace,) = read(rows("A start 09:00 Ann 5", "A complete 09:10", more=["resource", "cost"]), "cost")
    assert trace.events == (("A", at("09:10"), at("09:00"), "Ann", {"cost": 5}),)


def test_what_is_left_out_is_counted_and_can_be_kept(log_of):
    content = rows("A complete 09:00", "B start 09:10")
    assert log_of(content).notes[1] == "Activities that never complete were left out: B."
    assert log_of(content, lifecycle="").events.height == 2


def test_the_past_tense_makes_one_step_too(read):
    words = "scheduled", "assigned", "started", "suspended", "resumed", "completed"
    content = rows(*(f"Check {word} 09:{i}0" for i, word in enumerate(words)))
    assert minutes(read(content)) == minutes(read(content.replace("lifecycle", "status"))) == [("Check", 30)]


@pytest.mark.parametrize("word", ["cancelled", "Canceled", "abort", "aborted", "failed", "Closed.Cancelled"])
def test_a_step_that_was_broken_off_is_left_out_and_counted(log_of, word):
    log = log_of(rows("A start 09:00", f"A {word} 09:10", "A complete 09:20"))
    assert minutes(list(log.traces())) == [("A", None)]
    assert "were left out: 2." in log.notes[0]


@pytest.mark.parametrize("header", ["lifecycle", "status"])
def test_an_unknown_word_never_becomes_a_step_unasked(read, refusal, header):
    lines = "A new 08:00", "A queued 08:30", "A start 09:00", "A parked 09:05", "A complete 09:10"
    content = rows(*lines).replace("lifecycle", header)
    assert f"row 2 (and 2 more): {header!r} marks completions, but 'new'" in refusal(content)
    assert read(content, lifecycle="")[0].activities == ("A",) * 5
    assert read(content, activity=["activity", header])[0].activities[:2] == ("A+new", "A+queued")


@pytest.mark.parametrize("blank", ["", "NULL", "None", "UNKNOWN"])
def test_a_row_without_a_transition_is_a_whole_step(read, blank):
    content = rows("A start 09:00", "A complete 09:10", "B ? 09:20").replace("?", blank)
    assert minutes(read(content)) == [("A", 10), ("B", None)]


def test_starts_that_never_complete_are_noted(log_of):
    assert "every row is taken as a step" in log_of(rows("A start 09:00", "A closed 09:10")).notes[0]


def test_statuses_that_sound_like_transitions_join_the_activity_of_a_draft(tmp_path):
    (tmp_path / "log.csv").write_text(rows("A Created 09:00", "A Assigned 09:10", "A Completed 09:20"))
    _, log = read_without_task(LogSource(path=tmp_path / "log.csv"))
    assert log.activities == {"A+Created", "A+Assigned", "A+Completed"}
