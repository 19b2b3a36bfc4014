"""An answer as a response holds it, and what is stored of it along with the request's audit row."""

from typing import Any, TypedDict

from app.eventlog.outcomes.standing import PAUSES
from app.prediction.answer import Answer
from app.prediction.flat import FlatAnswer, flat_answer
from app.prediction.queue import Question
from app.service.call import Call
from app.service.metrics import Decided
from app.service.serialise import to_json
from app.store.records import LatestAnswer, Prediction, Submission

PRIORITY = {"on_track": 0, "abstain": 1, "at_risk": 2}
LOST = -1.0
USUAL_EVENT = 150
"""Characters of JSON."""


class Identity(TypedDict):
    request_id: str
    model: str
    model_version: str
    case_id: str | None


class Reply(Identity, FlatAnswer):
    pass


def identity(call: Call, question: Question) -> Identity:
    return {
        "request_id": call.request_id,
        "model": question.model.bundle.name,
        "model_version": question.model.bundle.version,
        "case_id": question.trace.case_id,
    }


def reply_to(
    call: Call, question: Question, answer: Answer, position: int | None = None, advice: str | None = None
) -> Reply:
    """`position` is the trace's place in a batch, and `advice` what is kept of a recommendation beside it."""
    if question.warnings:
        answer = answer._replace(warnings=question.warnings + answer.warnings)
    reply: Reply = {**identity(call, question), **flat_answer(answer)}
    if not question.what_if:
        unknown = any(warning.code == "unknown_activity" for warning in answer.warnings)
        call.decisions.append(Decided(reply["model"], answer.decision, answer.reason, unknown))
        call.predictions.append(prediction_of(call.time, question, answer, advice))
        if question.trace.case_id is not None:
            _note_case(call, position, question, answer, reply)
    return reply


def prediction_of(at: float, question: Question, answer: Answer, advice: str | None = None) -> Prediction:
    evidence, predicted = answer.evidence, answer.reason != "outcome_observed"
    bundle, case_id = question.model.bundle, question.trace.case_id
    low, high = answer.remaining.conformal if answer.remaining else (None, None)
    return Prediction(
        time=at,
        model=bundle.name,
        model_version=bundle.version,
        case_id=case_id,
        probability_width=answer.probability_high - answer.probability_low,
        high=answer.profile == "high",
        decision=answer.decision,
        holds_undesired="undesired" in answer.prediction_set if predicted else None,
        holds_desired="desired" in answer.prediction_set if predicted else None,
        asked_at=evidence.asked_at if evidence and evidence.remaining is not None else None,
        remaining_low=low,
        remaining_high=high,
        evidence=to_json(tuple(evidence)) if evidence and case_id else None,
        started_at=question.trace.events[0].timestamp if case_id else None,
        probability=answer.probability if predicted else None,
        events_used=len(question.trace.events),
        advice=advice,
    )


def is_lost(answer: Answer) -> bool:
    return answer.reason == "outcome_observed" and answer.decision == "at_risk"


def lost_at(question: Question, answer: Answer, now: float) -> float | None:
    """When the case could no longer be saved, or when that will be if nothing happens."""
    if is_lost(answer):
        return min(answer.due_at or question.trace.events[-1].timestamp or 0.0, now - 1)
    if answer.due_at is None or answer.reason == "outcome_observed":
        return None
    [role] = question.model.bundle.task.outcome.roles([question.trace.events[-1].activity])
    return None if role & PAUSES else answer.due_at


def _note_case(call: Call, position: int | None, question: Question, answer: Answer, reply: Reply) -> None:
    trace = question.trace
    case, started_at = (reply["model"], trace.case_id or ""), trace.events[0].timestamp
    shown: dict[str, Any] = dict(reply)
    del shown["warnings"]  # They quote the request, and the `read` role may see no payload.
    priority = LOST if is_lost(answer) else PRIORITY[answer.decision] + answer.probability
    call.latest.append(
        LatestAnswer(
            *case,
            started_at=started_at,
            time=call.time,
            position=position,
            answer=to_json(shown),
            priority=None if trace.finished else priority,
            lost_at=lost_at(question, answer, call.time),
        )
    )
    if not question.from_store:
        size = len(call.request or "") if position is None else len(trace.events) * USUAL_EVENT
        closes = trace.finished or question.model.bundle.task.log.has_finishing_step(trace)
        call.submissions.append(
            Submission(*case, call.request_id, position, call.time, started_at, closes, size)
        )
