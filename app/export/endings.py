"""A closed case as a trace from which training reads the outcome that was filed."""

from collections.abc import Iterator

from app.errors import CounterflowError
from app.eventlog.outcomes.attribute import AttributeOutcome
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace, Value


def with_ending(trace: Trace, undesired: bool, finished_at: float | None, task: Task) -> Trace | None:
    """An outcome may have been reported without the step or value that shows it. None if none would."""
    return next(
        (each for each in _candidates(trace, finished_at, task) if logged(each, task) == undesired), None
    )


def logged(trace: Trace, task: Task) -> bool | None:
    """The label that it would have in a log; None if it would be open there."""
    closed = task.log.close(trace._replace(finished=False, as_of=None))
    try:
        return task.outcome.label(closed) if closed.finished else None
    except CounterflowError:
        return None


def _candidates(trace: Trace, finished_at: float | None, task: Task) -> Iterator[Trace]:
    """The least changed first."""
    last, outcome = trace.events[-1].timestamp, task.outcome
    end = None if last is None else max(last, finished_at or last)
    steps = dict.fromkeys((*task.log.finished_when, *outcome.endings))
    added = [(), *((step,) for step in steps)]
    added += [(ending, finish) for ending in outcome.endings for finish in task.log.finished_when]
    for activities in added:
        events = (*trace.events, *(Event(activity, end) for activity in activities))
        yield trace._replace(events=events)
        if isinstance(outcome, AttributeOutcome):
            for value in (outcome.equals, _other_than(outcome.equals)):
                final = events[-1]._replace(attributes={**events[-1].attributes, outcome.attribute: value})
                yield trace._replace(events=(*events[:-1], final))


def _other_than(value: Value) -> Value:
    if isinstance(value, str):
        return f"not {value}"
    return not value if isinstance(value, bool) else float(not value)
