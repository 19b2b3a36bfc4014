"""Erasing a case: its id and payloads go, and the bare record of each request stays."""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, or_, select, update

from app.cases import outcomes
from app.cases.stored import traces
from app.store.bulk import of_cases
from app.store.payloads import Payloads, Positions, batch_items, redacted
from app.store.tables import audit, cases, mentions, predictions

TURN_SECONDS = 0.05


class Occurrence(NamedTuple):
    request_id: str
    positions: Positions


class Erased(NamedTuple):
    requests: int
    predictions: int


def has_records(connection: Connection, model: str, case_id: str) -> bool:
    """Whether a model of this name has predicted anything, or was asked about this case."""
    predicted = exists().where(predictions.c.model == model)
    asked = exists().where(mentions.c.model == model, mentions.c.case_id == case_id)
    return bool(connection.scalar(select(predicted | asked)))


def places(connection: Connection, model: str, case_id: str) -> list[Occurrence]:
    query = select(mentions.c.request_id, mentions.c.position).where(_of_case(model, case_id))
    return _by_request(connection.execute(query))


def redact_some(connection: Connection, pending: deque[Occurrence], now: float) -> None:
    """Take one short turn at the queue. The mentions stay, so an interrupted erasure can be redone."""
    until = time.monotonic() + TURN_SECONDS
    while pending:
        _redact(connection, pending.popleft(), now)
        if time.monotonic() >= until:
            return


def erase(connection: Connection, model: str, case_id: str, now: float, done: Collection[str] = ()) -> Erased:
    """`done` holds the ids of the requests that are redacted already."""
    traces.erase(connection, model, case_id)
    filed = delete(cases).filter_by(model=model, case_id=case_id)
    reports = connection.scalars(filed.returning(cases.c.reported_at)).all()
    taken = delete(mentions).where(_of_case(model, case_id))
    found = _by_request(connection.execute(taken.returning(mentions.c.request_id, mentions.c.position)))
    for place in found:
        if place.request_id not in done:
            _redact(connection, place, now)
    unlinked = connection.execute(
        update(predictions)
        .where(of_cases(connection, predictions, model, [case_id]))
        .values(case_id=None, evidence=None, advice=None, started_at=None, asked_at=None, finished_at=None)
    )
    if any(reports):
        outcomes.note_change(connection, model)
    return Erased(len(found), unlinked.rowcount)


def _of_case(model: str, case_id: str) -> ColumnElement[bool]:
    # A request that named no loaded model may have meant this one.
    return (mentions.c.case_id == case_id) & or_(mentions.c.model == model, mentions.c.model.is_(None))


def _by_request(rows: Iterable[tuple[str, int | None]]) -> list[Occurrence]:
    """In one order, so that two erasures cannot deadlock."""
    positions = defaultdict(set)
    for request_id, position in rows:
        positions[request_id].add(position)
    return [Occurrence(request_id, positions[request_id]) for request_id in sorted(positions)]


def _redact(connection: Connection, place: Occurrence, now: float) -> None:
    record = audit.c.request_id == place.request_id
    kept = Payloads(None, None)
    if None not in place.positions:
        query = select(audit.c.request, audit.c.response).where(record).with_for_update()
        for stored in connection.execute(query):
            kept = redacted(Payloads(*stored), place.positions.__contains__)
    # A batch keeps its key while it holds other cases, or a retry would count them twice.
    key = audit.c.idempotency_key if any(batch_items(kept.request)) else None
    connection.execute(
        update(audit)
        .where(record)
        .values(**kept._asdict(), idempotency_key=key, fingerprint=None, erased_at=now)
    )
