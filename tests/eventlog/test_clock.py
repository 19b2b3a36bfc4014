"""The deadline's clock against one that ticks a quarter of an hour at a time."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.networks.inputs import Moments, read_moments
from app.networks.steps import tabulate
from app.prediction.fit.encoding import fit_encoding
from app.units import HOUR
from tests.eventlog.samples import due_at

TICK = 900
LIMITS = {"high": 2, "low": 30}
HOLIDAYS = [date(2026, 3, 30), date(2026, 10, 25)]
OPENING_TIMES = {
    (): lambda day, hour: True,
    ("Mon-Fri 09:00-17:00",): lambda day, hour: day < 5 and 9 <= hour < 17,
    ("Fri-Sun 22:00-06:00",): lambda day, hour: (day >= 4 and hour >= 22) or (day in (5, 6, 0) and hour < 6),
    ("Sun-Tue 00:00-24:00", "Tue,Thu 08:30-12:00"): (
        lambda day, hour: day in (6, 0, 1) or (day == 3 and 8.5 <= hour < 12)
    ),
}
CALENDARS = [
    ("UTC", (), []),
    ("Europe/Berlin", (), HOLIDAYS),
    *(("Europe/Berlin", hours, HOLIDAYS) for hours in list(OPENING_TIMES)[1:3]),
    ("Australia/Lord_Howe", list(OPENING_TIMES)[3], []),
]
BEFORE_THE_CLOCKS_CHANGE = ["2026-03-26T00:00Z", "2026-10-22T00:00Z", "2026-04-02T00:00Z"]


def ticking(trace, zone, clock):
    """Whether the deadline was missed, or None; and when it falls."""

    def is_open(time):
        wall = datetime.fromtimestamp(time, ZoneInfo(zone))
        hour = wall.hour + wall.minute / 60
        return wall.date() not in clock["holidays"] and OPENING_TIMES[clock["hours"]](wall.weekday(), hour)

    now, started, paused, stopped = trace.events[0].timestamp, not clock["starts"], False, False
    counted, priority = [], trace.attributes.get("priority")
    asked = [] if trace.finished else [Event("", trace.as_of)]
    for event in (*trace.events, *asked):
        while now < event.timestamp:
            if started and not paused and is_open(now):
                counted.append(now)
            now += TICK
        priority = event.attributes.get("priority", priority)
        started = started or event.activity in clock["starts"]
        paused = event.activity in clock["pauses"]
        if stopped := event.activity == "finish" or (started and event.activity in clock["stops"]):
            break
    if priority is None or not started:
        return None, None
    allowed = LIMITS[priority] * 4
    missed = len(counted) > allowed
    while len(counted) <= allowed:
        if is_open(now):
            counted.append(now)
        now += TICK
    due = counted[allowed]
    while not is_open(due - TICK):
        due -= TICK
    return missed if missed or stopped or trace.finished else None, due


def deadline(zone="UTC", **outcome):
    log = {"path": "log.csv", "timezone": zone, "finished_when": "finish", "ends_at": "finish"}
    return Task(name="t", log=log, outcome=outcome)


priorities = st.sampled_from([{}, {}, {"priority": "high"}, {"priority": "low"}, {"priority": "low"}])
waits = st.sampled_from([0, 1, 3, 7, 8, 30, 36, 70, 200]).map(lambda ticks: ticks * TICK)
activities = st.sampled_from(["start", "work", "pause"] * 3 + ["stop", "finish"])


@st.composite
def traces(draw):
    time, events = datetime.fromisoformat(draw(st.sampled_from(BEFORE_THE_CLOCKS_CHANGE))).timestamp(), []
    for activity, wait, attributes in draw(st.lists(st.tuples(activities, waits, priorities), min_size=1)):
        events.append(Event(activity, time := time + wait, attributes=attributes))
    return Trace(tuple(events), None, draw(priorities), draw(st.booleans()), time + draw(waits))


@settings(max_examples=300)
@given(
    st.sampled_from(CALENDARS),
    st.fixed_dictionaries({f"{name}s": st.sampled_from([[name], []]) for name in ("start", "stop", "pause")}),
    st.lists(traces(), min_size=1, max_size=4),
)
def test_the_clock_agrees_with_one_that_ticks(calendar, steps, cases):
    zone, hours, holidays = calendar
    clock = {**steps, "hours": hours, "holidays": holidays}
    limits = {priority: f"PT{hours}H" for priority, hours in LIMITS.items()}
    task = deadline(zone, longer_than=limits, by="priority", clock=clock)
    expected = [ticking(trace, zone, clock) for trace in cases]
    found = task.outcome.judgements(cases)
    assert [(judgement.undesired, judgement.due) for judgement in found] == expected

    # The model reads padded traces, and must see the same.
    encoding = fit_encoding(task, [Case(cases[0], True, cases[0].events[-1].timestamp)])
    table, every = tabulate(encoding, cases), np.arange(len(cases))
    silence, finished = (
        np.array([each.silence for each in cases]),
        np.array([each.finished for each in cases]),
    )
    moments = Moments(every, table.length, silence, finished)
    standing = read_moments(encoding, table.padded(every), table.started_at, moments)[1].standing
    assert standing.settled.tolist() == [judgement.undesired is not None for judgement in found]
    np.testing.assert_array_equal(standing.countdown.due, np.array([each.due for each in found], float))


def at(text):
    return datetime.fromisoformat(text).timestamp()


def test_office_hours_skip_a_weekend_a_holiday_and_the_lost_hour():
    clock = {"hours": "Mon-Fri 09:00-17:00", "holidays": HOLIDAYS}
    outcome = deadline("Europe/Berlin", longer_than="PT8H", clock=clock).outcome
    assert due_at(outcome, Trace((Event("a", at("2026-03-27T15:00+01:00")),))) == at("2026-03-31T15:00+02:00")
    assert due_at(outcome, Trace((Event("a", at("2026-03-27T07:00+01:00")),))) == at("2026-03-27T17:00+01:00")


@pytest.mark.parametrize(
    ("due", "falls", "missed"),
    [
        ("2026-03-02T12:00:00+01:00", "2026-03-02T11:00Z", False),
        ("2026-03-02 10:30", "2026-03-02T09:30Z", True),
        ("2026-03-02", "2026-03-02T22:59:59Z", False),
        ("2026-02-01T00:00Z", "2026-02-01T00:00Z", True),
        ("9999-12-31", None, None),
    ],
)
def test_a_due_column_counts_as_it_stood_when_the_clock_stopped(due, falls, missed):
    outcome = deadline("Europe/Berlin", due="Due", clock={"stops": "stop"}).outcome
    start = at("2026-03-02T09:00Z")
    events = (
        Event("a", start),
        Event("stop", start + HOUR, attributes={"Due": due}),
        Event("b", start + 99 * HOUR, attributes={"Due": "2030-01-01"}),
    )
    assert (outcome.settled(Trace(events)), due_at(outcome, Trace(events))) == (missed, falls and at(falls))
