"""The questions on which a model is judged: running prefixes whose outcome is still open."""

from collections.abc import Sequence
from typing import NamedTuple

from app.eventlog.case import Case
from app.eventlog.outcomes import Outcome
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
        for length, event in enumerate(outcome.before(case.trace).events[: min(running, LONGEST)], start=1):
            now = event.timestamp
            if outcome.deadline and now is not None and now - case.started_at > outcome.deadline:
                break
            remaining = None if now is None or case.ended_at is None else case.ended_at - now
            prefixes.append(Prefix(index, case.trace.prefix(length), case.undesired, remaining))
    return prefixes


def thinned(cases: Sequence[Case], most: int) -> Sequence[Case]:
    """Evenly spaced cases: past a few thousand, more add time and no precision."""
    return cases[:: 1 + (len(cases) - 1) // most] if cases else cases
