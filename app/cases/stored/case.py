"""A stored case: the trace of its latest scoring request, merged with all that came through /events."""

import math
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple, Self

from app.eventlog.task import LogSource, Task
from app.eventlog.trace import Event, Trace
from app.prediction.answer import Label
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
    """It has an `as_of` only if it was `finished` at that moment."""
    submitted_at: float = 0.0
    closed_at: float | None = None
    """On the clock of its events, where that is known."""
    reported: bool = False
    """Whether /outcomes gave its outcome, which then holds whatever its events say."""
    earlier_end: float | None = None
    """When the case closed that had this id before. What happened until then is that one's."""
    reported_outcome: Label | None = None
    """It is filed with the outcomes, and only `traces.read` looks it up."""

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
        return Trace(events, self.case_id, submitted.attributes, finished, submitted.as_of)

    def as_of(self, now: float, task: Task) -> Trace:
        """As a request would ask about it. A closed case stays as it was at its end."""
        trace = self.trace(task.log)
        if not self.closed:
            return trace._replace(as_of=max(now, trace.events[-1].timestamp or now))
        # A finishing step alone closes a case, but it may yet resume and go wrong.
        declared = self.reported or bool(self.submitted and self.submitted.finished)
        over = declared or trace.first((*task.log.final_steps, *task.outcome.endings)) is not None
        return trace._replace(finished=over, as_of=trace.as_of and task.log.end_of(trace))

    def count_timed_events(self, log: LogSource) -> int:
        return len(self.trace(log).events if self.submitted and self.submitted.timed else self.events)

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
        trace = trace._replace(as_of=min(trace.as_of, at) if trace.finished and trace.as_of else None)
        closes = trace.finished or log.has_finishing_step(trace)
        if start is not None and self.closed_at is not None and start > self.closed_at:
            # The id now stands for a new case.
            own = tuple(event for event in self.events if (event.timestamp or 0) >= start)
            case = case._replace(events=own, closed_at=None, reported=False, earlier_end=self.closed_at)
        elif earlier and self.closed and not closes and len(trace.events) < len(earlier.events):
            return self  # A delayed retry, from when the case still ran.
        elif earlier and earlier.finished:
            trace = trace._replace(finished=True, as_of=trace.as_of or earlier.as_of)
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
        return self._replace(closed_at=log.end_of(trace) or self.time)


def _merged(submitted: Trace, fed: Sequence[Event]) -> tuple[Event, ...]:
    """Steps without times have no place among timed ones. As in a log, the order given breaks ties."""
    own = submitted.events if submitted.timed else ()
    if own:
        others = dict(zip(map(IDENTITY, fed), fed, strict=True))
        if twin := others.get(IDENTITY(own[0])):
            # The request's own attributes hold from its first event, so they overrule that one's twin.
            rest = {key: value for key, value in twin.attributes.items() if key not in submitted.attributes}
            others[IDENTITY(twin)] = twin._replace(attributes=rest)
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
