"""Audit records as an auditor reads them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from app.audit import queries
from app.audit.queries import Cursor, Selection
from app.eventlog.as_json import iso_time
from app.store.database import Database
from app.store.payloads import Payloads, redacted
from app.store.records import AuditRow


class AuditItem(NamedTuple):
    request_id: str
    time: str
    caller: str | None
    path: str
    status: int
    model: str | None
    model_version: str | None
    calibration: str | None
    request: Any
    response: Any
    erased_at: str | None


def audit_item(row: AuditRow) -> AuditItem:
    shown = row._asdict() | {
        "time": iso_time(row.time),
        "request": row.request and orjson.Fragment(row.request),
        "response": row.response and orjson.Fragment(row.response),
        "erased_at": row.erased_at and iso_time(row.erased_at),
    }
    return AuditItem._make(shown[name] for name in AuditItem._fields)


def export(database: Database, selection: Selection) -> Iterator[AuditItem]:
    """Oldest first, a page at a time. A case's export shows nothing of the other cases in its batches."""
    after: Cursor | None = None
    while True:
        with database.reading() as connection:
            page = queries.page(connection, selection, 500, after, newest_first=False)
            rows = [_only(connection, selection.case_id, row) for row in page.rows]
        yield from map(audit_item, rows)
        if not page.more:
            return
        after = rows[-1].time, rows[-1].request_id


def _only(connection: Connection, case_id: str | None, row: AuditRow) -> AuditRow:
    if case_id is None or not (own := queries.positions(connection, case_id, row.request_id)):
        return row
    request, response = redacted(Payloads(row.request, row.response), lambda at: at not in own)
    return row._replace(request=request, response=response)
