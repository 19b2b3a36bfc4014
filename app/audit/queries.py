"""Reading the audit log."""

from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from sqlalchemy import Connection, select, tuple_

from app.store.records import AuditRow
from app.store.tables import audit, mentions

PAGE_CHARACTERS = 16 * 2**20


class Selection(NamedTuple):
    case_id: str | None = None
    start: float | None = None
    end: float | None = None


class Page(NamedTuple):
    rows: list[AuditRow]
    more: bool


type Cursor = tuple[float, str]
"""The time and the id of the last row seen."""


def latest(connection: Connection) -> AuditRow | None:
    return next(iter(page(connection, Selection(), 1, None, newest_first=True).rows), None)


def page(
    connection: Connection, selection: Selection, limit: int, after: Cursor | None, newest_first: bool
) -> Page:
    """A page ends early where its payloads are large, so that it always fits in memory."""
    rows: list[AuditRow] = []
    size = 0
    with closing(_rows(connection, selection, limit + 1, after, newest_first)) as found:
        for row in found:
            if len(rows) == limit or size > PAGE_CHARACTERS:
                return Page(rows, more=True)
            rows.append(row)
            size += len(row.request or "") + len(row.response or "")
    return Page(rows, more=False)


def positions(connection: Connection, case_id: str, request_id: str) -> list[int]:
    """Where a batch holds the case."""
    query = select(mentions.c.position).filter_by(case_id=case_id, request_id=request_id)
    return sorted(position for position in connection.scalars(query) if position is not None)


def _rows(
    connection: Connection, selection: Selection, limit: int, after: Cursor | None, newest_first: bool
) -> Generator[AuditRow]:
    order = (audit.c.time, audit.c.request_id)
    query = select(audit).order_by(*(column.desc() if newest_first else column for column in order))
    if selection.case_id is not None:
        query = query.where(
            audit.c.request_id.in_(select(mentions.c.request_id).filter_by(case_id=selection.case_id))
        )
    if selection.start is not None:
        query = query.where(audit.c.time >= selection.start)
    if selection.end is not None:
        query = query.where(audit.c.time < selection.end)
    if after:
        query = query.where(tuple_(*order) < after if newest_first else tuple_(*order) > after)
    with connection.execute(query.limit(limit).execution_options(yield_per=8)) as result:
        yield from map(AuditRow._make, result)
