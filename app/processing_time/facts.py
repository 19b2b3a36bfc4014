"""What is known about a step at the moment it starts. Training and serving both ask here."""

from collections import Counter
from collections.abc import Container, Iterator
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from app.eventlog.trace import Event, Trace, Value

Facts = tuple[Value | None, ...]
"""One value for each name of `StepReader.names`; None where the trace does not say."""

BUILT_IN = (
    "activity",
    "resource",
    "hour",
    "weekday",
    "waiting_seconds",
    "previous_activity",
    "previous_step_seconds",
    "last_run_seconds",
    "earlier_runs",
    "steps_so_far",
)
ACTIVITY, RESOURCE, STEPS_SO_FAR = 0, 1, 9
NEEDS_START = (2, 3, 4)
NEEDS_PAST_TIMES = (4, 6, 7)
CASE_START = "(start of case)"


def distinct_name(built_in: str, attributes: Container[str]) -> str:
    """The user's attributes keep their names, even where a built-in feature has the same."""
    return f"{built_in} (built in)" if built_in in attributes else built_in


def duration(event: Event) -> float | None:
    if event.start is None or event.timestamp is None or event.timestamp < event.start:
        return None
    return event.timestamp - event.start


class StepReader(NamedTuple):
    known_at_start: tuple[str, ...]
    timezone: ZoneInfo

    @property
    def names(self) -> tuple[str, ...]:
        own = tuple(dict.fromkeys(self.known_at_start))
        return tuple(distinct_name(name, own) for name in BUILT_IN) + own

    def facts_before(self, trace: Trace, step: Event) -> Facts:
        past = _Past(self, trace)
        past.advance(len(trace.events), step.start)
        return past.facts(step)

    def timed_steps(self, trace: Trace) -> Iterator[tuple[Facts, float]]:
        """Each step that has a start and an end, with the seconds it took."""
        past = _Past(self, trace)
        steps = [(event.start, at, duration(event)) for at, event in enumerate(trace.events)]
        for start, at, seconds in sorted((start, at, took) for start, at, took in steps if took is not None):
            past.advance(at, start)
            yield past.facts(trace.events[at]), seconds


class _Past:
    """The events of a case that have ended so far. One that overlaps a step is not in that step's past."""

    def __init__(self, reader: StepReader, trace: Trace) -> None:
        self._events = trace.events
        self._zone = reader.timezone
        self._known = {name: trace.attributes.get(name) for name in reader.known_at_start}
        self._count = 0
        self._runs: Counter[str] = Counter()
        self._last_run: dict[str, float | None] = {}

    def advance(self, position: int, moment: float | None) -> None:
        while self._count < position:
            event = self._events[self._count]
            if moment is not None and event.timestamp is not None and event.timestamp > moment:
                return
            self._count += 1
            self._runs[event.activity] += 1
            self._last_run[event.activity] = duration(event)
            self._known = self._with_attributes_of(event)

    def facts(self, step: Event) -> Facts:
        start = None if step.start is None else datetime.fromtimestamp(step.start, self._zone)
        previous = self._events[self._count - 1] if self._count else None
        ended = previous.timestamp if previous else step.start
        return (
            step.activity,
            step.resource,
            round(start.hour + start.minute / 60, 2) if start else None,
            start.isoweekday() if start else None,
            None if step.start is None or ended is None else step.start - ended,
            previous.activity if previous else CASE_START,
            duration(previous) if previous else 0.0,
            self._last_run.get(step.activity, 0.0),
            self._runs[step.activity],
            self._count,
            *self._with_attributes_of(step).values(),
        )

    def _with_attributes_of(self, event: Event) -> dict[str, Value | None]:
        return {name: event.attributes.get(name, value) for name, value in self._known.items()}
