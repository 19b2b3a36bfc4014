"""Events coming in, and the open cases that they make."""

from typing import Annotated, Any

from fastapi import Path, Query, Response
from sqlalchemy import Connection

from app.api.audited import commit
from app.api.fields import CaseId, Schema
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.cases.stored import traces
from app.cases.stored.by_id import UNKNOWN
from app.cases.stored.intake import EventsIn, EventsOut, take_in
from app.cases.worklist.items import Item, score
from app.cases.worklist.pages import WorklistPage, WorklistQuery, page
from app.errors import NotFound
from app.eventlog.as_json import event_json
from app.eventlog.trace import Value

router = guarded_router("Open cases")


class CaseQuery(Schema):
    model: str | None = None


class CaseOut(Item):
    finished: bool
    trace_attributes: dict[str, Value]
    """Those that hold from the first event, where `attributes` has the latest values."""
    events: list[dict[str, Any]]


@router.post("/events", response_model=EventsOut)
@requires("score")
async def take_events(body: EventsIn, request: ApiRequest) -> Response:
    """Add events to stored cases, in any order. Those with the same case, activity and timestamp are one."""
    bundle = request.model(body.model).bundle
    return await commit(request, await request.prepare(lambda: take_in(body.events, bundle, request.call)))


@router.get("/cases", response_model=WorklistPage)
@requires("work")
async def list_cases(query: Annotated[WorklistQuery, Query()], request: ApiRequest) -> Json:
    """The open cases: those that can be saved, by gain and then risk, and last those that are lost."""
    model = request.model(query.model)
    return Json(await request.service.storage.read(lambda db: page(db, model, query, request.call.time)))


@router.get("/cases/{case_id:path}", response_model=CaseOut)
@requires("work", audited=True)
async def read_case(
    case_id: Annotated[CaseId, Path()], query: Annotated[CaseQuery, Query()], request: ApiRequest
) -> Json:
    """One stored case, open or closed, with its events and scored as of now."""
    model, call = request.model(query.model), request.call

    def read(connection: Connection) -> CaseOut:
        if not (case := traces.read(connection, model.bundle, [case_id]).get(case_id)):
            raise NotFound(UNKNOWN)
        trace, [scored] = case.trace(model.bundle.task.log), score(model, [case], call.time)
        return {
            **scored.item,
            "request_id": call.request_id,
            "finished": case.closed,
            "trace_attributes": dict(trace.attributes),
            "events": list(map(event_json, trace.events)),
        }

    return Json(await request.service.storage.read(read))
