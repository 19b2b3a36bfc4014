"""A page of the worklist. It is ordered at the moment of asking, so a deadline shows as it passes."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import orjson
from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema
from sqlalchemy import ColumnElement, Connection, case, func, or_, select, tuple_

from app.api import limits
from app.api.fields import Schema
from app.bundle.bundle import Bundle
from app.cases.stored import attribute_names, traces
from app.cases.worklist import items
from app.cases.worklist.items import Item
from app.cases.worklist.tags import readings
from app.errors import InvalidRequest
from app.eventlog.actions import RESOURCE
from app.prediction.answer import Decision
from app.service.models import Model
from app.store import tables
from app.store.bulk import AnyRow, of_cases, use_indexes
from app.store.tables import worklist

Text = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=2 * limits.NAME_LENGTH)]
Position = tuple[float, float, Text]
POSITION = TypeAdapter(Position)


def _position(cursor: str) -> Position:
    try:
        return POSITION.validate_json(urlsafe_b64decode(cursor + "=="))
    except ValueError:
        raise ValueError("must be the `next` of an earlier page") from None


class WorklistQuery(Schema):
    model: str | None = None
    decision: Decision | None = None
    lost: bool | None = Field(
        None, description="Only the cases that can no longer be saved, or none of them."
    )
    where: list[Text] = Field(
        [],
        max_length=limits.FILTERS,
        description="`name:value`, of an attribute or `resource`. All must hold.",
    )
    q: Text | None = Field(None, description="A part of the id, in upper or lower case.")
    limit: Annotated[int, Field(ge=1, le=limits.ROWS)] = 100
    cursor: Annotated[Any, PlainValidator(_position), WithJsonSchema({"type": "string"})] = None


class WorklistPage(NamedTuple):
    items: list[Item]
    total: int
    next: str | None


def page(connection: Connection, model: Model, query: WorklistQuery, now: float) -> WorklistPage:
    lost = worklist.c.lost_at < now
    order = (
        case((lost, 1.0), else_=-worklist.c.gain).label("first"),
        case((lost, -worklist.c.lost_at), else_=-worklist.c.risk).label("second"),
        worklist.c.case_id,
    )
    chosen = list(_conditions(connection, model.bundle, query, lost))
    ranked = select(*order, (lost & ~worklist.c.lost).label("just_lost")).where(*chosen).order_by(*order)
    if query.cursor:
        ranked = ranked.where(tuple_(*order) > query.cursor)
    found = connection.execute(ranked.limit(query.limit + 1)).all()
    shown, total = found[: query.limit], len(found)
    if query.cursor or len(found) > query.limit:
        total = connection.scalar(select(func.count()).select_from(worklist).where(*chosen)) or 0
    cursor = _cursor(shown[-1]) if len(found) > query.limit else None
    return WorklistPage(_items(connection, model, shown, now), total, cursor)


def _conditions(
    connection: Connection, bundle: Bundle, query: WorklistQuery, lost: ColumnElement[bool]
) -> Iterator[ColumnElement[bool]]:
    yield worklist.c.model.is_not_distinct_from(bundle.name)  # With `=`, Postgres would scan by an index.
    yield ~worklist.c.closed & worklist.c.decision.is_not(None)
    if query.decision:
        yield case((lost, "at_risk"), else_=worklist.c.decision) == query.decision
    if query.lost is not None:
        yield func.coalesce(lost, False) == query.lost
    if query.q:
        yield worklist.c.folded_id.contains(query.q.strip().casefold(), autoescape=True)
    for pair in query.where:
        yield or_(*(worklist.c.tags.like(f"%{tag}%") for tag in _tags(connection, bundle, pair)))


def _tags(connection: Connection, bundle: Bundle, pair: str) -> set[str]:
    if not (tags := readings(pair)):
        raise InvalidRequest("where: it must be name:value, such as team:blue")
    known = {RESOURCE, *bundle.task.columns, *attribute_names.known(connection, bundle.name, tags)}
    if known.isdisjoint(tags):
        raise InvalidRequest(f"where: no case has had an attribute named {next(iter(tags))!r}")
    return {tags[name] for name in known & tags.keys()}


def _items(connection: Connection, model: Model, rows: Sequence[AnyRow], now: float) -> list[Item]:
    """A case whose deadline has passed since it was scored is scored again."""
    name, stored = model.bundle.name, tables.traces.c
    use_indexes(connection)
    named = of_cases(connection, tables.traces, name, (row.case_id for row in rows))
    texts = connection.execute(select(stored.case_id, stored.item).where(named, stored.item.is_not(None)))
    found: dict[str | None, Any] = {case_id: orjson.Fragment(text) for case_id, text in texts}
    if just_lost := [row.case_id for row in rows if row.just_lost]:
        cases = list(traces.read(connection, model.bundle, just_lost).values())
        found |= {item["case_id"]: item for item, *_ in items.score(model, cases, now)}
    return [found[row.case_id] for row in rows if row.case_id in found]


def _cursor(last: AnyRow) -> str:
    return urlsafe_b64encode(orjson.dumps(tuple(last)[:3])).decode().rstrip("=")
