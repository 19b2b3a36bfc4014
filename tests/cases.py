"""Small made-up traces and tasks."""

from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.units import DAY, HOUR


def task(outcome=None, **log):
    return Task(name="test", log={"path": "log.csv", **log}, outcome=outcome or {"activity": "X"})


def trace(activities, day=0, gap=HOUR, **attributes):
    """One letter to an event. With `day=None` it has no times."""
    events = (
        Event(activity, None if day is None else day * DAY + index * gap)
        for index, activity in enumerate(activities)
    )
    return Trace(tuple(events), attributes=attributes)
