"""One request, gathering what will be recorded of it."""

import time
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from typing_extensions import TypedDict

from app.predictor.answer import Answer
from app.predictor.flat import FlatAnswer, flat_answer
from app.service.models import Model, Models
from app.service.scoring import Question
from app.service.serialise import to_json
from app.store.payloads import Payloads, of_answer, of_refusal
from app.store.records import AuditRow, Entry, LatestAnswer, Mention, Prediction

WORRY = {"on_track": 0, "abstain": 1, "at_risk": 2}


class Identity(TypedDict):
    request_id: str
    model: str
    model_version: str
    case_id: str | None


class Reply(Identity, FlatAnswer):
    pass


def new_request_id() -> str:
    """It begins with the time, so that the audit log's index grows at one end."""
    return f"{time.time_ns() // 10**6:012x}{token_hex(10)}"


@dataclass
class Call:
    path: str
    request_id: str = field(default_factory=new_request_id)
    time: float = field(default_factory=time.time)
    anonymous: bool = False
    """Nothing that the caller wrote is kept, as in the record of an erasure."""
    caller: str | None = None
    status: int = 200
    recorded: bool = False
    body: bytes | None = None
    request: str | None = None
    """The body as compact JSON, if it is JSON."""
    idempotency_key: str | None = None
    fingerprint: str | None = None
    mentions: list[Mention] = field(default_factory=list)
    """The cases whose erasure must reach this record."""
    refused_positions: set[int] = field(default_factory=set)
    answers: list[tuple[str, Answer]] = field(default_factory=list)
    """Each with its model's name."""
    _models: dict[str | None, Model] = field(default_factory=dict)
    _predictions: list[Prediction] = field(default_factory=list)
    _latest: list[LatestAnswer] = field(default_factory=list)

    def model(self, models: Models, name: str | None) -> Model:
        """The same version and calibration for the whole of a batch."""
        if name not in self._models:
            model = models.get(name)
            self._models[name] = self._models.setdefault(model.bundle.name, model)
        return self._models[name]

    def identity(self, question: Question) -> Identity:
        return {
            "request_id": self.request_id,
            "model": question.model.bundle.name,
            "model_version": question.model.bundle.version,
            "case_id": question.trace.case_id,
        }

    def reply(self, question: Question, answer: Answer, position: int | None = None) -> Reply:
        """The flat keys of an answer, which is stored along with the audit row."""
        bundle, case_id = question.model.bundle, question.trace.case_id
        if question.warnings:
            answer = answer._replace(warnings=question.warnings + answer.warnings)
        reply: Reply = {**self.identity(question), **flat_answer(answer)}
        if not question.what_if:
            self.answers.append((bundle.name, answer))
            self._predictions.append(_prediction(self.time, reply, answer))
            if case_id is not None:
                self._latest.append(_latest(self.time, position, case_id, question, reply))
        return reply

    def answered(self, response: str) -> Entry:
        kept = of_answer(Payloads(self.request, response), self._named(), self.refused_positions)
        row = self._row(self.status, kept)
        if self.idempotency_key:
            row = row._replace(idempotency_key=self.idempotency_key, fingerprint=self.fingerprint)
        return Entry(row, self._mentions(), self._predictions, self._latest)

    def replayed(self, first: AuditRow) -> Entry:
        row = self._row(first.status, Payloads(first.request, first.response))._replace(
            model=first.model, model_version=first.model_version, calibration=first.calibration
        )
        return Entry(row, self._mentions())

    def refused(self, status: int, response: str) -> Entry:
        kept = of_refusal(self.body, Payloads(self.request, response), self._named())
        return Entry(self._row(status, kept), self._mentions())

    def _mentions(self) -> list[Mention]:
        return [] if self.anonymous else self.mentions

    def _named(self) -> set[int | None]:
        return {mention.position for mention in self._mentions()}

    def _row(self, status: int, kept: Payloads) -> AuditRow:
        models = [model for name, model in self._models.items() if name]
        return AuditRow(
            request_id=self.request_id,
            time=self.time,
            caller=self.caller,
            path=self.path,
            status=status,
            model=",".join(model.bundle.name for model in models) or None,
            model_version=",".join(model.bundle.version for model in models) or None,
            calibration=",".join(model.calibration_name for model in models) or None,
            request=None if self.anonymous else kept.request,
            response=kept.response,
        )


def _latest(at: float, position: int | None, case_id: str, question: Question, reply: Reply) -> LatestAnswer:
    shown: dict[str, Any] = dict(reply)
    del shown["warnings"]  # They quote the request, and the `read` role may see no payload.
    worry = None if question.trace.finished else WORRY[reply["decision"]] + reply["probability"]
    started_at = question.trace.events[0].timestamp
    return LatestAnswer(reply["model"], case_id, started_at, at, position, to_json(shown), worry)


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
