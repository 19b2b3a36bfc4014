"""The latest answer for each case that has not ended."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from app.store.records import LatestAnswer
from app.store.tables import cases


def by_priority(connection: Connection, models: Sequence[str], limit: int) -> list[LatestAnswer]:
    query = (
        select(*(cases.c[name] for name in LatestAnswer._fields))
        .where(cases.c.priority.is_not(None))
        .order_by(cases.c.priority.desc())
        .limit(limit)
    )
    # One query for each model, so that each reads only the top of the index.
    rows = (row for model in models for row in connection.execute(query.where(cases.c.model == model)))
    return [LatestAnswer._make(row) for row in sorted(rows, key=lambda row: -row.priority)[:limit]]
