"""A case's real outcome coming in."""

from typing import TypedDict

from sqlalchemy import Connection

from app.api.fields import CaseIn, Moment, seconds
from app.bundle.bundle import Bundle
from app.cases import outcomes
from app.cases.outcomes import OutcomeReport
from app.cases.stored import traces
from app.errors import InvalidRequest
from app.prediction.answer import Label, Notice
from app.prediction.questions import CLOCK_SKEW_SECONDS
from app.service.call import Call
from app.service.recorder import Change

UNKNOWN_CASE = Notice(
    "unknown_case", "No prediction is stored for this case; its outcome is kept for any that follow"
)


class OutcomeIn(CaseIn):
    outcome: Label
    finished_at: Moment | None = None


class OutcomeOut(TypedDict):
    request_id: str
    model: str
    case_id: str
    outcome: Label
    predictions: int
    warnings: list[Notice]


def file_outcome(body: OutcomeIn, bundle: Bundle, call: Call) -> Change:
    finished_at = seconds(body.finished_at, bundle.task.log.timezone) if body.finished_at else None
    if finished_at is not None and finished_at > call.time + CLOCK_SKEW_SECONDS:
        raise InvalidRequest("finished_at: it is in the future")
    outcome = OutcomeReport(bundle.name, body.case_id, body.outcome == "undesired", finished_at, call.time)

    def apply(connection: Connection) -> OutcomeOut:
        case = traces.lock(connection, bundle, [body.case_id])[body.case_id]
        traces.save(connection, bundle.name, [case.with_report(finished_at, call.time).changed_by(call)])
        predictions = outcomes.report(connection, outcome)
        return {
            "request_id": call.request_id,
            "model": bundle.name,
            "case_id": body.case_id,
            "outcome": body.outcome,
            "predictions": predictions,
            "warnings": [] if predictions or not case.is_empty else [UNKNOWN_CASE],
        }

    return Change(apply)
