"""The audit log, and erasure from it."""

from typing import Annotated, TypedDict

from fastapi import Path, Query, Response
from pydantic import Field

from app.api import limits
from app.api.audited import commit
from app.api.fields import CaseId, CaseIn, QueryTime, Schema
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.audit import queries
from app.audit.erase_case import ErasureOut, erase_case
from app.audit.export import AuditItem, audit_item
from app.audit.queries import Cursor, Selection
from app.errors import NotFound
from app.store import journal

router = guarded_router("Audit")

LATEST = "latest"


class AuditPage(TypedDict):
    items: list[AuditItem]
    next: str | None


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
        lambda db: queries.page(db, selection, query.limit, after, newest_first=True)
    )
    cursor = f"{rows[-1].time!r}_{rows[-1].request_id}" if more else None
    return Json(AuditPage(items=[audit_item(row) for row in rows], next=cursor))


@router.post("/audit/erasures", response_model=ErasureOut)
@requires("admin", erases=True)
async def erase(body: CaseIn, request: ApiRequest) -> Response:
    """Erase a case's id and payloads everywhere. The bare record of each request stays."""
    model = body.model or request.model(None).bundle.name
    return await commit(request, await erase_case(request.service, request.call, model, body.case_id))


@router.get("/audit/{request_id}", response_model=AuditItem)
@requires("admin")
async def read_record(request_id: Annotated[str, Path(pattern=r"^[^\x00]*$")], request: ApiRequest) -> Json:
    """One request's record. The id `latest` stands for the newest."""
    row = await request.service.storage.read(
        lambda db: queries.latest(db) if request_id == LATEST else journal.find(db, request_id=request_id)
    )
    if row is None:
        raise NotFound("request_id: the audit log has no such request")
    return Json(audit_item(row))


def _read_cursor(cursor: str) -> Cursor:
    time, _, request_id = cursor.partition("_")
    return float(time), request_id
