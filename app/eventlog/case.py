"""A case whose outcome is known."""

import math
from typing import NamedTuple

from app.eventlog.trace import Trace


class Case(NamedTuple):
    trace: Trace
    """Its events, outcome activity included. Not `finished` if it is open, or a split cut it short."""
    undesired: bool
    ended_at: float | None
    """None in a log without times, and for a case that met its outcome and never finished."""

    @property
    def started_at(self) -> float:
        """Zero in a log without times, so that sorting by it keeps the file's order."""
        return self.trace.events[0].timestamp or 0.0

    @property
    def duration(self) -> float:
        """NaN if it never finished; zero in a log without times."""
        if self.ended_at is None:
            return math.nan if self.trace.timed else 0.0
        return self.ended_at - self.started_at
