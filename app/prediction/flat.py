"""Answers as the plain JSON values that the API and `counterflow score` write."""

from typing import TypedDict

from app.eventlog.as_json import iso_time
from app.prediction.answer import Answer, Decision, Label, Reason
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
    due_at: str | None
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
        "due_at": None if answer.due_at is None else iso_time(answer.due_at),
        "events_used": answer.events_used,
        "warnings": [{"code": code, "message": message} for code, message in answer.warnings],
    }
