"""Answers and traces as the plain JSON values that the API and `counterflow score` write."""

from datetime import UTC, datetime
from typing import Any

from typing_extensions import TypedDict

from app.eventlog.trace import Event, Trace
from app.predictor.answer import Answer, Decision, Label, Reason
from app.uncertainty.profiles import Profile


class FlatNotice(TypedDict):
    code: str
    message: str


class Figures(TypedDict):
    probability: float
    probability_low: float
    probability_high: float
    predicted: Label
    prediction_set: list[Label]
    decision: Decision
    reason: Reason | None
    profile: Profile
    remaining_seconds: float | None
    remaining_seconds_low: float | None
    remaining_seconds_high: float | None
    events_used: int


class FlatAnswer(Figures):
    warnings: list[FlatNotice]


def flat_answer(answer: Answer) -> FlatAnswer:
    """Always the same keys, so that a gateway's condition never meets a missing one."""
    remaining = answer.remaining
    return {
        "probability": answer.probability,
        "probability_low": answer.probability_low,
        "probability_high": answer.probability_high,
        "predicted": answer.predicted,
        "prediction_set": list(answer.prediction_set),
        "decision": answer.decision,
        "reason": answer.reason,
        "profile": answer.profile,
        "remaining_seconds": remaining.point if remaining else None,
        "remaining_seconds_low": remaining.conformal[0] if remaining else None,
        "remaining_seconds_high": remaining.conformal[1] if remaining else None,
        "events_used": answer.events_used,
        "warnings": [{"code": code, "message": message} for code, message in answer.warnings],
    }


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
