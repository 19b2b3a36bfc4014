"""Real outcomes coming in, and what dashboards read."""

from typing import Annotated

import orjson
from fastapi import Query, Response
from pydantic import Field
from sqlalchemy import Connection

from app.api import limits
from app.api.audited import commit
from app.api.questions import CLOCK_SKEW_SECONDS
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.api.schemas.answers import OpenCase, OutcomeOut
from app.api.schemas.fields import QueryTime, Schema, Step, seconds
from app.api.schemas.requests import OutcomeIn
from app.errors import InvalidRequest
from app.predictor.answer import Notice
from app.predictor.flat import iso_time
from app.service.models import Models
from app.service.monitoring import UncertaintyRow, uncertainty_rows
from app.service.recorder import Change
from app.store import open_cases, outcomes
from app.store.outcomes import Outcome

router = guarded_router("Monitoring")

UNKNOWN_CASE = Notice(
    "unknown_case", "No prediction is stored for this case; its outcome is kept for any that follow"
)


class PeriodQuery(Schema):
    model: str | None = None
    start: QueryTime | None = Field(None, alias="from", description="ISO 8601 or epoch milliseconds.")
    to: QueryTime | None = None
    step: Step | None = Field(None, description="Seconds, or 15m, 1h, 1d; rounded up to whole minutes.")


class CasesQuery(Schema):
    model: str | None = None
    limit: Annotated[int, Field(ge=1, le=limits.ROWS)] = 100


@router.post("/outcomes", response_model=OutcomeOut)
@requires("score")
async def report_outcome(body: OutcomeIn, request: ApiRequest) -> Response:
    """Tie the truth to a case's stored predictions. A repeated or corrected report counts once."""
    bundle, call = request.model(body.model).bundle, request.call
    finished_at = seconds(body.finished_at, bundle.task.log.timezone) if body.finished_at else None
    if finished_at is not None and finished_at > call.time + CLOCK_SKEW_SECONDS:
        raise InvalidRequest("finished_at: it is in the future")
    outcome = Outcome(bundle.name, body.case_id, body.outcome == "undesired", finished_at, call.time)

    def apply(connection: Connection) -> OutcomeOut:
        predictions = outcomes.report(connection, outcome)
        return {
            "request_id": call.request_id,
            "model": bundle.name,
            "case_id": body.case_id,
            "outcome": body.outcome,
            "predictions": predictions,
            "warnings": [] if predictions else [UNKNOWN_CASE],
        }

    return await commit(request, Change(apply))


@router.get("/uncertainty", response_model=list[UncertaintyRow])
@requires("read")
async def uncertainty_over_time(query: Annotated[PeriodQuery, Query()], request: ApiRequest) -> Json:
    """One row for each model and time bucket with predictions; by default, the last 24 hours."""
    models = _names(request.service.models, query.model)
    return Json(
        await request.service.storage.read(
            lambda db: uncertainty_rows(db, models, query.start, query.to, query.step)
        )
    )


@router.get("/uncertainty/cases", response_model=list[OpenCase])
@requires("read")
async def worrying_cases(query: Annotated[CasesQuery, Query()], request: ApiRequest) -> Json:
    """The latest answer for each open case: at risk, then abstained, then on track, each by falling risk."""
    models = _names(request.service.models, query.model)
    latest = await request.service.storage.read(lambda db: open_cases.most_worrying(db, models, query.limit))
    return Json(
        [{**orjson.loads(row.answer), "time": iso_time(row.time), "position": row.position} for row in latest]
    )


def _names(models: Models, name: str | None) -> list[str]:
    return [models.get(name).bundle.name] if name else models.names
