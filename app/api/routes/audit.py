"""The audit log, and erasure from it."""

from typing import Annotated

from fastapi import Path, Query, Response
from pydantic import Field
from sqlalchemy import Connection

from app.api import limits
from app.api.audited import commit
from app.api.request import ERASURES, ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.api.schemas.answers import AuditPage, ErasureOut
from app.api.schemas.fields import CaseId, QueryTime, Schema
from app.api.schemas.requests import CaseIn
from app.errors import NotFound
from app.service.auditing import AuditItem, audit_item
from app.service.erasing import redact_requests
from app.service.recorder import Change
from app.store import audit, erasure
from app.store.audit import Cursor, Selection

router = guarded_router("Audit")

LATEST = "latest"


class AuditQuery(Schema):
    case_id: CaseId | None = None
    start: QueryTime | None = Field(None, alias="from", description="ISO 8601 or epoch milliseconds.")
    to: QueryTime | None = None
    limit: Annotated[int, Field(ge=1, le=limits.ROWS)] = 100
    cursor: Annotated[str, Field(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}_[0-9a-f]{32}$")] | None = None


@router.get("/audit", response_model=AuditPage)
@requires("admin")
async def list_records(query: Annotated[AuditQuery, Query()], request: ApiRequest) -> Json:
    """Newest first. Pass `next` as `cursor` for the following page."""
    selection = Selection(query.case_id, query.start, query.to)
    after = _read_cursor(query.cursor) if query.cursor else None
    rows, more = await request.service.storage.read(
        lambda db: audit.page(db, selection, query.limit, after, newest_first=True)
    )
    cursor = f"{rows[-1].time!r}_{rows[-1].request_id}" if more else None
    return Json(AuditPage(items=[audit_item(row) for row in rows], next=cursor))


@router.post(ERASURES, response_model=ErasureOut)
@requires("admin")
async def erase_case(body: CaseIn, request: ApiRequest) -> Response:
    """Erase a case's id and payloads everywhere. The bare record of each request stays."""
    call, storage = request.call, request.service.storage
    model = body.model or request.model(None).bundle.name
    if not await storage.read(lambda db: erasure.has_records(db, model, body.case_id)):
        # A retired model's cases can be erased, but a misspelt name must not pass for success.
        request.service.models.get(model)
    done = await redact_requests(storage, model, body.case_id, call.time)

    def apply(connection: Connection) -> ErasureOut:
        requests, predictions = erasure.erase(connection, model, body.case_id, call.time, done)
        return {
            "request_id": call.request_id,
            "model": model,
            "requests": requests,
            "predictions": predictions,
        }

    return await commit(request, Change(apply, erases=True))


@router.get("/audit/{request_id}", response_model=AuditItem)
@requires("admin")
async def read_record(request_id: Annotated[str, Path(pattern=r"^[^\x00]*$")], request: ApiRequest) -> Json:
    """One request's record. The id `latest` stands for the newest."""
    row = await request.service.storage.read(
        lambda db: audit.latest(db) if request_id == LATEST else audit.find(db, request_id=request_id)
    )
    if row is None:
        raise NotFound("request_id: the audit log has no such request")
    return Json(audit_item(row))


def _read_cursor(cursor: str) -> Cursor:
    time, _, request_id = cursor.partition("_")
    return float(time), request_id
