"""A stored case: the trace of its latest scoring request, merged with all that came through /events."""

import math
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple, Self

from app.eventlog.task import LogSource
from app.eventlog.trace import Event, Trace
from app.service.call import Call

IDENTITY = attrgetter("timestamp", "activity")
"""Within a case, events that share it are one."""


class StoredCase(NamedTuple):
    case_id: str
    time: float = 0.0
    """When a request last changed it."""
    request_id: str = ""
    revision: str | None = None
    """It differs after each save."""
    events: tuple[Event, ...] = ()
    """From /events, in order of arrival."""
    submitted: Trace | None = None
    submitted_at: float = 0.0
    closed_at: float | None = None
    """On the clock of its events, where that is known."""
    reported: bool = False
    """Whether /outcomes gave its outcome, which then holds whatever its events say."""
    earlier_end: float | None = None
    """When the case closed that had this id before. What happened until then is that one's."""

    @property
    def is_empty(self) -> bool:
        return not self.events and self.submitted is None

    @property
    def closed(self) -> bool:
        return self.closed_at is not None

    def trace(self, log: LogSource) -> Trace:
        """It is `finished` if it says so itself, and not if it was only reported."""
        submitted = self.submitted or Trace(())
        events = _merged(submitted, self.events) if self.events else submitted.events
        finished = submitted.finished or any(event.activity in log.finished_when for event in events)
        return Trace(events, self.case_id, submitted.attributes, finished)

    def as_of(self, now: float, log: LogSource) -> Trace:
        trace = self.trace(log)
        if self.closed:
            return trace._replace(finished=True)
        return trace._replace(as_of=max(now, trace.events[-1].timestamp or now))

    def with_events(self, events: Iterable[Event], log: LogSource) -> Self:
        """Of two that are one, the first stays."""
        known = dict(zip(map(IDENTITY, self.events), self.events, strict=True))
        for event in events:
            if not self._is_earlier(event):
                known.setdefault(IDENTITY(event), event)
        return self._replace(events=tuple(known.values()))._closing(log)

    def with_submission(self, trace: Trace, at: float, request_id: str, log: LogSource) -> Self:
        if at < self.submitted_at or self._is_earlier(trace.events[0]):
            return self
        case = self._replace(time=at, request_id=request_id) if at >= self.time else self
        start, earlier = trace.events[0].timestamp, self.submitted
        if start is not None and self.closed_at is not None and start > self.closed_at:
            # The id now stands for a new case.
            own = tuple(event for event in self.events if (event.timestamp or 0) >= start)
            case = case._replace(events=own, closed_at=None, reported=False, earlier_end=self.closed_at)
        elif earlier and earlier.finished and len(trace.events) >= len(earlier.events):
            trace = trace._replace(finished=True)
        return case._replace(submitted=trace, submitted_at=at)._closing(log)

    def with_report(self, finished_at: float | None, at: float) -> Self:
        return self._replace(closed_at=finished_at or self.closed_at or at, reported=True)

    def changed_by(self, call: Call) -> Self:
        return self._replace(time=max(self.time, call.time), request_id=call.request_id)

    def _is_earlier(self, event: Event) -> bool:
        return self.earlier_end is not None and (event.timestamp or math.inf) <= self.earlier_end

    def _closing(self, log: LogSource) -> Self:
        if self.reported or not (trace := self.trace(log)).finished:
            return self
        return self._replace(closed_at=log.until_end(trace).events[-1].timestamp or self.time)


def _merged(submitted: Trace, fed: Sequence[Event]) -> tuple[Event, ...]:
    """Steps without times have no place among timed ones. As in a log, the order given breaks ties."""
    own = submitted.events if submitted.timed else ()
    if own:
        others = dict(zip(map(IDENTITY, fed), fed, strict=True))
        own = tuple(_completed(event, others.pop(IDENTITY(event), None)) for event in own)
        fed = list(others.values())
    return tuple(sorted((*own, *fed), key=attrgetter("timestamp")))


def _completed(event: Event, twin: Event | None) -> Event:
    """An engine's history lacks the attributes that the same event may have brought through /events."""
    if twin is None:
        return event
    return event._replace(
        start=event.start or twin.start,
        resource=event.resource or twin.resource,
        attributes={**twin.attributes, **event.attributes},
    )
