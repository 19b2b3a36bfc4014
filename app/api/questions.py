"""From a request's body to a trace for a model, whose events are in time order."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from itertools import pairwise
from typing import NamedTuple

from app.api import limits
from app.api.histories import events_from_history
from app.api.schemas.fields import seconds
from app.api.schemas.requests import EventIn, StepIn, TraceIn
from app.declare.rulebook import Finding, Report
from app.errors import InvalidTrace
from app.eventlog.trace import Event, Trace
from app.predictor.answer import Notice
from app.service.models import Model
from app.service.scoring import Question

CLOCK_SKEW_SECONDS = 60
REORDERED = Notice("events_reordered", "The events were not in time order, so they were sorted by timestamp")


class Submitted(NamedTuple):
    question: Question
    order: Sequence[int]
    """For each of the trace's events, its index in the request."""

    def position(self, index: int) -> int:
        return self.order[index] if index < len(self.order) else index

    def report(self, report: Report) -> Report:
        """With positions as the request had them."""
        return report._replace(violated=tuple(map(self._finding, report.violated)))

    def _finding(self, finding: Finding) -> Finding:
        return (
            finding
            if finding.position is None
            else finding._replace(position=self.position(finding.position))
        )


def submitted(body: TraceIn, model: Model, may_be_empty: bool = False) -> Submitted:
    log = model.bundle.task.log
    sent, order = _read_trace(body, log.timezone)
    trace = log.until_end(sent)
    if not trace.events and not may_be_empty:
        raise InvalidTrace("events: a trace needs at least one completed event")
    warnings: tuple[Notice, ...] = () if isinstance(order, range) else (REORDERED,)
    if trace != sent:
        last = trace.events[-1].activity
        warnings += (Notice("past_finish", f"A case ends at {last!r}, so what came after it was left out."),)
    return Submitted(Question(model, trace, body.coverage, body.what_if, warnings), order)


def _read_trace(body: TraceIn, zone: tzinfo) -> tuple[Trace, Sequence[int]]:
    if body.events is None:
        events: Sequence[Event] = events_from_history(body.history, zone)
        if len(events) > limits.EVENTS:
            raise InvalidTrace(f"history: a trace may have at most {limits.EVENTS:,} events")
    else:
        events = [read_event(event, zone) for event in body.events]
    order = _time_order(events)
    ordered = tuple(events[index] for index in order)
    as_of = _as_of(seconds(body.as_of, zone), ordered) if body.as_of else None
    return Trace(ordered, body.case_id, body.attributes or {}, body.finished, as_of), order


def read_event(event: EventIn | StepIn, zone: tzinfo) -> Event:
    timestamp, start = event.get("timestamp"), event.get("start")
    return Event(
        event["activity"],
        seconds(timestamp, zone) if isinstance(timestamp, datetime) else None,
        seconds(start, zone) if start else None,
        event.get("resource") or None,
        event.get("attributes") or {},
    )


def _time_order(events: Sequence[Event]) -> Sequence[int]:
    """As in a log, the order given breaks ties."""
    times = [event.timestamp for event in events if event.timestamp is not None]
    for index, event in enumerate(events):
        if event.timestamp is None:
            if times or event.start is not None:
                raise InvalidTrace(
                    f"events[{index}].timestamp: it is missing; give times for all events or none"
                )
        elif event.start is not None and event.start > event.timestamp:
            raise InvalidTrace(f"events[{index}].start: it is after the event's timestamp")
    if all(earlier <= later for earlier, later in pairwise(times)):
        return range(len(events))
    return sorted(range(len(events)), key=times.__getitem__)


def _as_of(moment: float, events: Sequence[Event]) -> float:
    if not events or (last := events[-1].timestamp) is None:
        return moment
    if moment < last - CLOCK_SKEW_SECONDS:
        raise InvalidTrace("as_of: it is before the last event's timestamp")
    return max(moment, last)
