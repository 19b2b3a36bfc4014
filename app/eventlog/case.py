"""A finished case whose outcome is known."""

from typing import NamedTuple

from app.eventlog.trace import Trace


class Case(NamedTuple):
    trace: Trace
    """Its events, outcome activity included. Not `finished` where a split cut its later events off."""
    undesired: bool
    ended_at: float | None

    @property
    def started_at(self) -> float:
        """Zero in a log without times, so that sorting by it keeps the file's order."""
        return self.trace.events[0].timestamp or 0.0

    @property
    def duration(self) -> float:
        return (self.ended_at or 0.0) - self.started_at
