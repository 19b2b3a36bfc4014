import pytest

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
