"""An answer as a response holds it, and what is stored of it along with the request's audit row."""

from typing import Any

from typing_extensions import TypedDict

from app.prediction.answer import Answer
from app.prediction.flat import FlatAnswer, flat_answer
from app.prediction.queue import Question
from app.service.call import Call
from app.service.metrics import Decided
from app.service.serialise import to_json
from app.store.records import LatestAnswer, Prediction

PRIORITY = {"on_track": 0, "abstain": 1, "at_risk": 2}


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


def reply_to(call: Call, question: Question, answer: Answer, position: int | None = None) -> Reply:
    """`position` is the trace's place in a batch."""
    if question.warnings:
        answer = answer._replace(warnings=question.warnings + answer.warnings)
    reply: Reply = {**identity(call, question), **flat_answer(answer)}
    if not question.what_if:
        unknown = any(warning.code == "unknown_activity" for warning in answer.warnings)
        call.decisions.append(Decided(reply["model"], answer.decision, answer.reason, unknown))
        call.predictions.append(_prediction(call.time, reply, answer))
        if (case_id := question.trace.case_id) is not None:
            call.latest.append(_latest(call.time, position, case_id, question, reply))
    return reply


def _latest(at: float, position: int | None, case_id: str, question: Question, reply: Reply) -> LatestAnswer:
    shown: dict[str, Any] = dict(reply)
    del shown["warnings"]  # They quote the request, and the `read` role may see no payload.
    priority = None if question.trace.finished else PRIORITY[reply["decision"]] + reply["probability"]
    started_at = question.trace.events[0].timestamp
    return LatestAnswer(reply["model"], case_id, started_at, at, position, to_json(shown), priority)


def _prediction(at: float, reply: Reply, answer: Answer) -> Prediction:
    evidence, predicted = answer.evidence, answer.reason != "outcome_observed"
    return Prediction(
        time=at,
        model=reply["model"],
        model_version=reply["model_version"],
        case_id=reply["case_id"],
        probability_width=answer.probability_high - answer.probability_low,
        high=answer.profile == "high",
        decision=answer.decision,
        holds_undesired="undesired" in answer.prediction_set if predicted else None,
        holds_desired="desired" in answer.prediction_set if predicted else None,
        asked_at=evidence.asked_at if evidence and evidence.remaining is not None else None,
        remaining_low=reply["remaining_seconds_low"],
        remaining_high=reply["remaining_seconds_high"],
        evidence=to_json(tuple(evidence)) if evidence and reply["case_id"] else None,
    )
