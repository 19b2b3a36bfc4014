"""Keep of stored refusals what is kept of new ones, so that erasure reaches all of it."""

from typing import Any

import orjson
import sqlalchemy as sa
from alembic import op

from app.api.fields import legible_case_id
from app.store.payloads import Payloads, batch_key, of_answer, of_refusal

revision = "0002"
down_revision = "0001"

audit = sa.table("audit", *map(sa.column, ("request_id", "time", "path", "status", "request", "response")))
mentions = sa.table("mentions", *map(sa.column, ("case_id", "model", "request_id", "position", "time")))
MOST_TRACES = 1000


def upgrade() -> None:
    connection = op.get_bind()
    models = set(connection.scalars(sa.select(mentions.c.model).distinct()))
    # An empty id stood for a body without a legible one. At no position, it stood for a whole batch too.
    unnamed = mentions.c.case_id == ""
    whole = sa.select(mentions.c.request_id).where(unnamed, mentions.c.position.is_(None))
    unsplit = set(connection.scalars(whole))
    connection.execute(sa.delete(mentions).where(unnamed))
    refused_in_part = (audit.c.path == "/predict/batch") & audit.c.response.like('%"about:blank"%')
    refused = sa.select(audit.c.request_id).where(
        audit.c.request.is_not(None), (audit.c.status != 200) | refused_in_part
    )
    for request_id in connection.scalars(refused).all():
        record = audit.c.request_id == request_id
        row = connection.execute(sa.select(audit).where(record)).one()
        body = orjson.loads(row.request)
        named = _named(body)
        if request_id in unsplit and named:
            rows = [_mention(row, position, part, models) for position, part in named.items()]
            connection.execute(sa.insert(mentions), rows)
        connection.execute(sa.update(audit).where(record).values(_kept(row, body, named)._asdict()))


def _named(body: Any) -> dict[int | None, Any]:
    """The parts with a legible `case_id`, by position."""
    key = batch_key(body)
    parts = enumerate(body[key]) if key and len(body[key]) <= MOST_TRACES else [(None, body)]
    return {at: part for at, part in parts if isinstance(part, dict) and legible_case_id(part.get("case_id"))}


def _mention(row: Any, position: int | None, part: Any, models: set[str | None]) -> dict[str, Any]:
    name = part.get("model")
    return {
        "case_id": legible_case_id(part["case_id"]),
        "model": name if isinstance(name, str) and name in models else None,
        "request_id": row.request_id,
        "position": position,
        "time": row.time,
    }


def _kept(row: Any, body: Any, named: dict[int | None, Any]) -> Payloads:
    stored = Payloads(row.request, row.response)
    if row.status != 200:
        # What was not JSON was stored as a string.
        return of_refusal((body if isinstance(body, str) else row.request).encode(), stored, named)
    results = orjson.loads(row.response)["results"]
    return of_answer(stored, named, [at for at, result in enumerate(results) if result and "code" in result])
