"""Erasing a case: its id and payloads go, and the bare record of each request stays."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, delete, or_, select, update

from app.store import outcomes
from app.store.audit import positions
from app.store.records import UNIDENTIFIED
from app.store.tables import audit, cases, mentions, predictions

Places = defaultdict[str, set[int | None]]
"""For each request, the case's positions in its batch, or None for all of it."""


class Erased(NamedTuple):
    requests: int
    predictions: int


def erase(connection: Connection, model: str, case_id: str, now: float) -> Erased:
    case = {"model": model, "case_id": case_id}
    reports = connection.scalars(delete(cases).filter_by(**case).returning(cases.c.reported_at)).all()
    places = _take_mentions(connection, model, case_id)
    _add_unidentified(connection, case_id, places)
    for request_id in sorted(places):
        _redact(connection, request_id, places[request_id], now)
    unlinked = connection.execute(
        update(predictions)
        .filter_by(**case)
        .values(case_id=None, evidence=None, asked_at=None, finished_at=None)
    )
    if any(reports):
        outcomes.note_change(connection, model)
    return Erased(len(places), unlinked.rowcount)


def _take_mentions(connection: Connection, model: str, case_id: str) -> Places:
    # A request that named no loaded model may have meant this one.
    taken = connection.execute(
        delete(mentions)
        .where(mentions.c.case_id == case_id, or_(mentions.c.model == model, mentions.c.model.is_(None)))
        .returning(mentions.c.request_id, mentions.c.position)
    )
    places: Places = defaultdict(set)
    for request_id, position in taken:
        places[request_id].add(position)
    return places


def _add_unidentified(connection: Connection, case_id: str, places: Places) -> None:
    """Search the refused requests that hold no legible case id, such as one with a misspelt `caseId`."""
    spelt = orjson.dumps(case_id).decode()[1:-1]
    whole_word = re.compile(rf"(?<![\w-]){re.escape(spelt)}(?![\w-])")
    suspects = select(mentions.c.request_id).filter_by(case_id=UNIDENTIFIED)
    query = select(audit.c.request_id, audit.c.request).where(
        audit.c.request_id.in_(suspects), audit.c.request.contains(spelt, autoescape=True)
    )
    for request_id, request in connection.execute(query).all():
        payload = orjson.loads(request)
        unidentified: list[int | None] = [*positions(connection, UNIDENTIFIED, request_id)]
        for position in unidentified or [None]:
            part = payload if position is None else payload["traces"][position]
            if whole_word.search(orjson.dumps(part).decode()):
                places[request_id].add(position)


def _redact(connection: Connection, request_id: str, erased: Collection[int | None], now: float) -> None:
    values: dict[str, Any] = {"request": None, "response": None}
    if None not in erased:
        query = select(audit.c.request, audit.c.response).filter_by(request_id=request_id).with_for_update()
        for request, response in connection.execute(query):
            values = {
                "request": redacted(request, "traces", erased.__contains__),
                "response": redacted(response, "results", erased.__contains__),
            }
    connection.execute(
        update(audit)
        .filter_by(request_id=request_id)
        .values(**values, idempotency_key=None, fingerprint=None, erased_at=now)
    )


def redacted(payload: str | None, key: str, hidden: Callable[[int], bool]) -> str | None:
    """A batch with null at the hidden positions, so that the rest keep their places."""
    items = orjson.loads(payload).get(key) if payload else None
    if items is None:
        return None
    return orjson.dumps({key: [None if hidden(at) else item for at, item in enumerate(items)]}).decode()
