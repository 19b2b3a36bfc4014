"""The traces of scoring requests, which wait in the audit log until their stored cases take them over."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson
from pydantic import ValidationError
from sqlalchemy import Connection, delete, select

from app.bundle.bundle import Bundle
from app.errors import InvalidTrace
from app.eventlog.trace import Trace
from app.prediction.questions import read_trace
from app.prediction.schemas import TraceIn
from app.store.bulk import AnyRow, among, of_cases, use_indexes
from app.store.tables import audit, submissions

TRACE_KEYS = ("events", "history", "attributes", "finished", "as_of")


class SubmittedTrace(NamedTuple):
    case_id: str
    trace: Trace
    time: float
    request_id: str


def oldest(connection: Connection, model: str, limit: int) -> Sequence[AnyRow]:
    """Each with its `case_id` and `size`."""
    use_indexes(connection)
    query = select(submissions.c.case_id, submissions.c.size).filter_by(model=model)
    return connection.execute(query.order_by(submissions.c.id).limit(limit)).all()


def peek(connection: Connection, bundle: Bundle, case_ids: Collection[str]) -> list[SubmittedTrace]:
    rows = connection.execute(
        select(submissions).where(of_cases(connection, submissions, bundle.name, case_ids))
    )
    return list(_read(connection, bundle, _decisive(rows)))


def take(connection: Connection, bundle: Bundle, case_ids: Collection[str]) -> list[SubmittedTrace]:
    taken = (
        delete(submissions)
        .where(of_cases(connection, submissions, bundle.name, case_ids))
        .returning(submissions)
    )
    return list(_read(connection, bundle, _decisive(connection.execute(taken))))


def _decisive(rows: Iterable[AnyRow]) -> list[AnyRow]:
    """In order. A request makes an earlier one idle if they share their start and whether they close."""
    ordered = sorted(rows, key=lambda row: (row.time, row.id))
    last = {(row.case_id, row.started_at, row.finished): row.id for row in ordered}
    return [row for row in ordered if last[row.case_id, row.started_at, row.finished] == row.id]


def _read(connection: Connection, bundle: Bundle, rows: Sequence[AnyRow]) -> Iterator[SubmittedTrace]:
    if not rows:
        return
    named = among(connection, audit.c.request_id, {row.request_id for row in rows})
    kept = select(audit.c.request_id, audit.c.request).where(named, audit.c.request.is_not(None))
    bodies = {request_id: orjson.loads(text) for request_id, text in connection.execute(kept)}
    for row in rows:
        body = bodies.get(row.request_id, {})
        if body and row.position is not None:
            body = body["traces"][row.position] or {}
        # It may have been erased or purged since, or answered by a version that read it otherwise.
        with suppress(ValidationError, InvalidTrace):
            sent = TraceIn.model_validate({key: body[key] for key in TRACE_KEYS if key in body})
            if (trace := read_trace(sent, bundle)[0]).events:
                yield SubmittedTrace(row.case_id, trace, row.time, row.request_id)
