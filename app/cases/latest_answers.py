"""The latest answer that was asked for of each case that has not ended."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from app.store.records import LatestAnswer
from app.store.tables import cases


def by_priority(connection: Connection, models: Sequence[str], limit: int, now: float) -> list[LatestAnswer]:
    """Those that can no longer be saved come last."""
    query = (
        select(*(cases.c[name] for name in LatestAnswer._fields))
        .where(cases.c.priority.is_not(None))
        .order_by(cases.c.priority.desc())
    )
    lost = func.coalesce(cases.c.lost_at < now, False)
    found: list[LatestAnswer] = []
    for part in (~lost, lost):
        some = query.where(part).limit(room := limit - len(found))
        # One query for each model, so that each reads only the top of the index.
        rows = (row for model in models for row in connection.execute(some.where(cases.c.model == model)))
        found += map(LatestAnswer._make, sorted(rows, key=lambda row: -row.priority)[:room])
    return found
