"""From a request's body to a trace for a model, whose events are in time order."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

from app.api import limits
from app.api.fields import all_seconds, seconds
from app.bundle.bundle import Bundle
from app.declare.rulebook import Finding, Report
from app.errors import InvalidTrace
from app.eventlog.trace import Event, Trace
from app.prediction.answer import Notice
from app.prediction.histories import events_from_history
from app.prediction.predictor import Predictor
from app.prediction.queue import Question
from app.prediction.schemas import EventIn, StepIn, TraceIn
from app.service.models import Model

CLOCK_SKEW_SECONDS = 60
REORDERED = Notice("events_reordered", "The events were not in time order, so they were sorted by timestamp")
NOT_STEPS = Notice("not_steps", "Gateways, events and interrupted tasks were left out, as in training.")
AS_OF_UNUSED = Notice(
    "as_of_unused", "The case has its finishing step, so it ended at its last event, and not at as_of."
)


class Submitted(NamedTuple):
    question: Question
    order: Sequence[int]
    """For each of the trace's events, its index in the request."""
    left_out: int = 0
    """How many of the request's events are no steps."""

    def position(self, index: int) -> int:
        return self.order[index] if index < len(self.order) else index + self.left_out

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
    sent, order = read_trace(body, model.bundle)
    warnings: tuple[Notice, ...] = () if isinstance(order, range) else (REORDERED,)
    routing, given = model.bundle.routing, len(order)
    if body.events and routing.names and len(steps := routing.steps(sent.activities)) < given:
        sent, order = sent._replace(events=tuple(sent.events[i] for i in steps)), [order[i] for i in steps]
        warnings += (NOT_STEPS,)
    trace = log.until_end(sent)
    if not trace.events and not may_be_empty:
        raise InvalidTrace("events: a trace needs at least one completed event")
    if trace != sent:
        last = trace.events[-1].activity
        warnings += (Notice("past_finish", f"A case ends at {last!r}, so what came after it was left out."),)
    if trace.finished and trace.as_of and trace.timed and log.end_of(trace) != trace.as_of:
        warnings += (AS_OF_UNUSED,)
    question = Question(
        model, trace, body.coverage, body.what_if, warnings, body.from_store, body.reported_outcome
    )
    return Submitted(question, order, given - len(order))


def as_modelled(trace: Trace, bundle: Bundle) -> Trace:
    """Without the events that `submitted` warns of and leaves out."""
    if bundle.routing.names:
        trace = trace._replace(events=tuple(trace.events[i] for i in bundle.routing.steps(trace.activities)))
    return bundle.task.log.until_end(trace)


def read_trace(body: TraceIn, bundle: Bundle) -> tuple[Trace, Sequence[int]]:
    """All that was sent, and each event's index in the request."""
    zone = bundle.task.log.timezone
    if body.events is None:
        events = events_from_history(body.history, zone, bundle.part(Predictor).encoding.activity_ids)
        if len(events) > limits.EVENTS:
            raise InvalidTrace(f"history: a trace may have at most {limits.EVENTS:,} events")
    else:
        events = read_events(body.events, zone)
    if not isinstance(order := _time_order(events), range):
        events = tuple(events[index] for index in order)
    as_of = _as_of(seconds(body.as_of, zone), events) if body.as_of else None
    return Trace(events, body.case_id, body.attributes, body.finished, as_of), order


def read_step(given: StepIn, model: Model) -> Event:
    return read_events([given], model.bundle.task.log.timezone)[0]


def read_events(given: Sequence[EventIn | StepIn], zone: tzinfo) -> tuple[Event, ...]:
    def column(key: str, blank: object = None) -> list[Any]:
        return list(map(dict.get, given, repeat(key), repeat(blank)))  # type: ignore[arg-type]

    timestamps, starts = all_seconds(column("timestamp"), zone), all_seconds(column("start"), zone)
    columns = column("activity"), timestamps, starts, column("resource"), column("attributes", {})
    return tuple(map(Event, *columns, strict=True))


def _time_order(events: Sequence[Event]) -> Sequence[int]:
    """As in a log, the order given breaks ties. It is a range where nothing moves."""
    times, starts = list(map(attrgetter("timestamp"), events)), list(map(attrgetter("start"), events))
    timed, has_starts = times.count(None) < len(events), starts.count(None) < len(events)
    if has_starts or (timed and None in times):
        require_sound_times(events, timed)
    if not timed or times == sorted(times):
        return range(len(events))
    return sorted(range(len(events)), key=times.__getitem__)


def require_sound_times(events: Sequence[Event], timed: bool) -> None:
    for index, (_, timestamp, start, _, _) in enumerate(events):
        if timestamp is None and (timed or start is not None):
            raise InvalidTrace(f"events[{index}].timestamp: it is missing; give times for all events or none")
        if timestamp is not None and start is not None and start > timestamp:
            raise InvalidTrace(f"events[{index}].start: it is after the event's timestamp")


def _as_of(moment: float, events: Sequence[Event]) -> float:
    if not events or (last := events[-1].timestamp) is None:
        return moment
    if moment < last - CLOCK_SKEW_SECONDS:
        raise InvalidTrace("as_of: it is before the last event's timestamp")
    return max(moment, last)
