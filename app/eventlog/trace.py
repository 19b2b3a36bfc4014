"""A case's events, the same whether they came from a file or a request."""

from collections.abc import Iterable, Mapping
from itertools import compress, count
from operator import attrgetter
from typing import NamedTuple

Value = str | float | bool
PADDING = " \t\r\n\u00a0\u2007\u202f\u3000\u200b\ufeff"
"""Stripped from names and values, in files and in requests alike."""


class Event(NamedTuple):
    """One completed step. Times are seconds since the epoch."""

    activity: str
    timestamp: float | None = None
    start: float | None = None
    resource: str | None = None
    attributes: Mapping[str, Value] = {}


_ACTIVITY = attrgetter("activity")


class Trace(NamedTuple):
    """Events in the order they happened. Either all of them have a timestamp or none has."""

    events: tuple[Event, ...]
    case_id: str | None = None
    attributes: Mapping[str, Value] = {}
    finished: bool = False
    as_of: float | None = None
    may_resume: bool = False
    """Whether `finished` rests on a finishing step alone, after which the case could still go wrong."""

    @property
    def activities(self) -> tuple[str, ...]:
        return tuple(map(_ACTIVITY, self.events))

    @property
    def timed(self) -> bool:
        return bool(self.events) and self.events[0].timestamp is not None

    @property
    def latest_attributes(self) -> dict[str, Value]:
        """Each value carries forward until an event changes it."""
        latest = dict(self.attributes)
        for event in self.events:
            latest |= event.attributes
        return latest

    @property
    def silence(self) -> float:
        """Seconds from a running case's last event to the moment of asking."""
        last = self.events[-1].timestamp if self.events else None
        return 0.0 if self.finished or self.as_of is None or last is None else max(self.as_of - last, 0.0)

    def first(self, activities: Iterable[str]) -> int | None:
        """The position of the first event that is one of these."""
        return next(compress(count(), map(set(activities).__contains__, map(_ACTIVITY, self.events))), None)

    def prefix(self, length: int) -> Trace:
        """The case as it stood, still running, after its first `length` events."""
        return Trace(self.events[:length], self.case_id, self.attributes)


def as_text(value: Value) -> str:
    """One spelling for a category, however it was typed: 112, 112.0 and "112" are the same."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return value.lower() if value.lower() in ("true", "false") else value
    return str(int(value)) if float(value).is_integer() else str(value)
