"""The questions on which a model is judged: running prefixes whose outcome is still open."""

from collections.abc import Sequence
from typing import NamedTuple

from app.eventlog.case import Case
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.trace import Trace

LONGEST = 40


class Prefix(NamedTuple):
    case: int
    trace: Trace
    undesired: bool
    remaining: float | None


def open_prefixes(outcome: Outcome, cases: Sequence[Case]) -> list[Prefix]:
    prefixes = []
    for index, case in enumerate(cases):
        running = len(case.trace.events) - case.trace.finished
        for length in outcome.open_lengths(case.trace.prefix(min(running, LONGEST))):
            now = case.trace.events[length - 1].timestamp
            remaining = None if now is None or case.ended_at is None else case.ended_at - now
            prefixes.append(Prefix(index, case.trace.prefix(length), case.undesired, remaining))
    return prefixes


def thinned(cases: Sequence[Case], most: int) -> Sequence[Case]:
    """Evenly spaced cases: past a few thousand, more add time and no precision."""
    return cases[:: 1 + (len(cases) - 1) // most] if cases else cases
