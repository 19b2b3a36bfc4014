"""A finished case whose outcome is known."""

from typing import NamedTuple

from app.eventlog.trace import Trace


class Case(NamedTuple):
    trace: Trace
    """Its events, outcome activity included. Not `finished` where a split cut its later events off."""
    undesired: bool
    ended_at: float | None
