"""Real outcomes coming in, and what dashboards read."""

import time
from typing import Annotated

import orjson
from fastapi import Query, Response
from pydantic import Field

from app.api import limits
from app.api.audited import commit
from app.api.fields import QueryTime, Schema, Step
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.cases import latest_answers
from app.cases.feedback import OutcomeIn, OutcomeOut, file_outcome
from app.cases.monitoring import UncertaintyRow, horizons, uncertainty_rows
from app.eventlog.as_json import iso_time
from app.prediction.flat import Figures
from app.prediction.replies import Identity
from app.service.models import Models

router = guarded_router("Monitoring")


class OpenCase(Identity, Figures):
    time: str
    position: int | None


class PeriodQuery(Schema):
    model: str | None = None
    start: QueryTime | None = Field(None, alias="from", description="ISO 8601 or epoch milliseconds.")
    to: QueryTime | None = None
    step: Step | None = Field(None, description="Seconds, or 15m, 1h, 1d; rounded up to whole minutes.")
    by_version: bool = Field(False, description="A row for each of a model's versions.")


class CasesQuery(Schema):
    model: str | None = None
    limit: Annotated[int, Field(ge=1, le=limits.ROWS)] = 100


@router.post("/outcomes", response_model=OutcomeOut)
@requires("score")
async def report_outcome(body: OutcomeIn, request: ApiRequest) -> Response:
    """Tie the truth to a case's stored predictions. A repeated or corrected report counts once."""
    return await commit(request, file_outcome(body, request.model(body.model).bundle, request.call))


@router.get("/uncertainty", response_model=list[UncertaintyRow])
@requires("read")
async def uncertainty_over_time(query: Annotated[PeriodQuery, Query()], request: ApiRequest) -> Json:
    """One row for each model and time bucket with predictions; by default, the last 24 hours."""
    models = horizons(map(request.service.models.get, _names(request.service.models, query.model)))
    return Json(
        await request.service.storage.read(
            lambda db: uncertainty_rows(db, models, query.start, query.to, query.step, query.by_version)
        )
    )


@router.get("/uncertainty/cases", response_model=list[OpenCase])
@requires("read")
async def open_cases_by_priority(query: Annotated[CasesQuery, Query()], request: ApiRequest) -> Json:
    """The latest answer for each open case: at risk, abstained and on track, by falling risk; then lost."""
    models = _names(request.service.models, query.model)
    latest = await request.service.storage.read(
        lambda db: latest_answers.by_priority(db, models, query.limit, time.time())
    )
    return Json(
        [{**orjson.loads(row.answer), "time": iso_time(row.time), "position": row.position} for row in latest]
    )


def _names(models: Models, name: str | None) -> list[str]:
    return [models.get(name).bundle.name] if name else models.names
