"""What advice has gained."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from app.api.fields import QueryTime, Schema
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.impact.comparison import Impact, impact

router = guarded_router("Monitoring")


class ImpactQuery(Schema):
    model: str | None = None
    since: QueryTime | None = Field(None, alias="from", description="Only cases that started then or later.")


@router.get("/impact", response_model=Impact)
@requires("read")
async def read_impact(query: Annotated[ImpactQuery, Query()], request: ApiRequest) -> Json:
    """The advised cases beside the control group. The interval holds however often it is read."""
    bundle, now = request.model(query.model).bundle, request.call.time
    return Json(await request.service.storage.read(lambda db: impact(db, bundle, now, query.since)))
