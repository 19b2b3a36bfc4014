"""The parts that sentences about edits are made of."""

from collections.abc import Sequence

from app.declare.rule import quoted
from app.eventlog.trace import Trace

MOST_STEPS = 8


def event(trace: Trace, position: int) -> str:
    activity = trace.events[position].activity
    repeated = trace.activities.count(activity) > 1
    return f"{quoted(activity)} (step {position + 1})" if repeated else quoted(activity)


def place(trace: Trace, position: int, preposition: str = "at") -> str:
    """The gap before the event at `position`."""
    if position == 0:
        return f"{preposition} the start"
    if position == len(trace.events) and trace.finished:
        return f"{preposition} the end"
    return f"after {event(trace, position - 1)}"


def steps(activities: Sequence[str], separator: str) -> str:
    return separator.join(at_most(list(map(quoted, activities)), MOST_STEPS, "more"))


def at_most(parts: list[str], most: int, rest: str) -> list[str]:
    """Where there are too many, the last one counts the rest: "3 more"."""
    return parts if len(parts) <= most else [*parts[: most - 1], f"{len(parts) - most + 1} {rest}"]


def listed(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
