"""Traces and times as a request spells them."""

from datetime import UTC, datetime
from typing import Any

from app.eventlog.trace import Event, Trace


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def event_json(event: Event) -> dict[str, Any]:
    """An event as a request spells it."""
    return _present(
        activity=event.activity,
        timestamp=None if event.timestamp is None else iso_time(event.timestamp),
        start=None if event.start is None else iso_time(event.start),
        resource=event.resource,
        attributes=dict(event.attributes) or None,
    )


def trace_json(trace: Trace) -> dict[str, Any]:
    """A trace as a request spells it."""
    return _present(
        case_id=trace.case_id,
        finished=trace.finished,
        attributes=dict(trace.attributes) or None,
        as_of=None if trace.as_of is None else iso_time(trace.as_of),
        events=[event_json(event) for event in trace.events],
    )


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
