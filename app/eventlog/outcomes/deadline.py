"""Undesired if the case takes too long."""

from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field

from app.errors import CannotTrain
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.trace import Trace


def _duration(value: object) -> object:
    """A bare 14 would pass for seconds."""
    if isinstance(value, timedelta) or (isinstance(value, str) and value.startswith("P")):
        return value
    raise ValueError('must be an ISO 8601 duration in quotes, such as "P14D" or "PT36H"')


class Deadline(Outcome):
    longer_than: Annotated[timedelta, Field(gt=timedelta(0)), BeforeValidator(_duration)]

    def label(self, trace: Trace) -> bool:
        if not trace.timed:
            raise CannotTrain("outcome.longer_than needs timestamps, and the log has none")
        return bool(self.settled(trace))

    def settled(self, trace: Trace) -> bool | None:
        due = self.due(trace)
        return (due is not None and max(trace.as_of or due, trace.events[-1].timestamp or due) > due) or None

    def due(self, trace: Trace) -> float | None:
        start = trace.events[0].timestamp if trace.events else None
        return None if start is None else start + self.longer_than.total_seconds()

    def open_lengths(self, trace: Trace) -> list[int]:
        due = self.due(trace) or 0
        return [length for length, event in enumerate(trace.events, 1) if (event.timestamp or 0) <= due]
