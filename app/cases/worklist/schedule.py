"""Sharing the rescoring between workers: each leases a few cases, and a crashed one's leases run out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, update

from app.cases.stored.case import StoredCase
from app.cases.worklist.items import Item, Scored
from app.cases.worklist.tags import tags_of
from app.impact import following
from app.prediction.answer import Notice
from app.service.serialise import to_json
from app.store.bulk import AnyRow, insert_all, of_cases, upsert, use_indexes
from app.store.tables import traces, worklist
from app.units import MINUTE

CASES_AT_ONCE, CHARACTERS_AT_ONCE = 128, 2**20
LARGEST_ITEM = 2**15
TOO_LARGE = Notice(
    "too_large", "Its attributes and warnings are too long for the list; read the case itself."
)
LEASE_SECONDS = 5.0
RESCORE_SECONDS = 4 * MINUTE
LATEST_CHANGE_SECONDS, LATEST_SCORE_SECONDS = 2.0, 5 * MINUTE
"""What is promised."""


class Place(NamedTuple):
    model: str
    case_id: str
    model_version: str
    scored_at: float
    decision: str
    risk: float
    gain: float
    lost: bool
    lost_at: float | None
    folded_id: str
    tags: str
    leased_until: float = 0.0


class ItemRow(NamedTuple):
    model: str
    case_id: str
    item: str


class AdvisedRow(NamedTuple):
    model: str
    case_id: str
    item: str
    advice: str


class Turn(NamedTuple):
    case_ids: list[str]
    is_full: bool


def one_turn(rows: Iterable[AnyRow]) -> Turn:
    """As many of the first cases as can be worked on in a moment, going by their `size`."""
    case_ids, size = [], 0
    for row in rows:
        case_ids.append(row.case_id)
        if (size := size + row.size) >= CHARACTERS_AT_ONCE or len(case_ids) == CASES_AT_ONCE:
            return Turn(case_ids, is_full=True)
    return Turn(case_ids, is_full=False)


def any_due(connection: Connection, model: str, scored_before: float, now: float) -> bool:
    use_indexes(connection)
    first = select(worklist.c.size).where(*_due(model, scored_before, now)).order_by(worklist.c.scored_at)
    return connection.execute(first.limit(1)).first() is not None


def lease(connection: Connection, model: str, scored_before: float, now: float) -> Turn:
    """Changed cases come first, and then those that were scored longest ago."""
    use_indexes(connection)
    due = select(worklist.c.case_id, worklist.c.size).where(*_due(model, scored_before, now))
    first = due.order_by(worklist.c.scored_at).limit(CASES_AT_ONCE).with_for_update(skip_locked=True)
    turn = one_turn(connection.execute(first).all())
    leased = update(worklist).where(of_cases(connection, worklist, model, turn.case_ids))
    connection.execute(leased.values(leased_until=now + LEASE_SECONDS))
    return turn


def lock_unchanged(connection: Connection, model: str, cases: Sequence[StoredCase]) -> set[str]:
    """The cases that are still as they were read. The others are due again, or erased."""
    use_indexes(connection)
    named = of_cases(connection, traces, model, (case.case_id for case in cases))
    query = select(traces.c.case_id, traces.c.revision).where(named).with_for_update(skip_locked=True)
    revisions = dict(connection.execute(query).all())
    return {case.case_id for case in cases if revisions.get(case.case_id) == case.revision}


def publish(connection: Connection, model: str, scored: Sequence[Scored], now: float) -> None:
    """The cases must be locked."""
    plain, advised = [], []
    with_advice = [each.item["case_id"] or "" for each in scored if each.given]
    earlier = following.kept(connection, traces, model, with_advice) if with_advice else {}
    for item, _, _, given in scored:
        row = ItemRow(model, item["case_id"] or "", _listed(item))
        if given:
            latest = {(each.length, each.after): each for each in (*earlier[row.case_id], given)}
            advised.append(AdvisedRow(*row, "\n".join(each.as_json() for each in latest.values())))
        else:
            plain.append(row)
    places = [_place(each, now) for each in scored]
    insert_all(connection, upsert(traces, plain), upsert(traces, advised), upsert(worklist, places))


def has_other_version(connection: Connection, model: str, version: str) -> bool:
    other = select(worklist.c.size).filter_by(model=model).where(worklist.c.model_version != version)
    return connection.execute(other.limit(1)).first() is not None


def count_stale(connection: Connection, model: str, now: float) -> int:
    """The cases whose score is later than promised."""
    changed_long_ago = worklist.c.scored_at > LATEST_CHANGE_SECONDS - now
    stale = select(func.count()).where(
        worklist.c.model == model, changed_long_ago, worklist.c.scored_at < now - LATEST_SCORE_SECONDS
    )
    return connection.scalar(stale) or 0


def _due(model: str, scored_before: float, now: float) -> tuple[ColumnElement[bool], ...]:
    return worklist.c.model == model, worklist.c.scored_at < scored_before, worklist.c.leased_until < now


def _listed(item: Item) -> str:
    """A page holds up to a thousand items, so none may be of any size."""
    text = to_json(item)
    return text if len(text) <= LARGEST_ITEM else to_json({**item, "attributes": {}, "warnings": [TOO_LARGE]})


def _place(scored: Scored, now: float) -> Place:
    item, case_id = scored.item, scored.item["case_id"] or ""
    return Place(
        model=item["model"],
        case_id=case_id,
        model_version=item["model_version"],
        scored_at=now,
        decision=item["decision"],
        risk=item["probability"] or 0.0,
        gain=scored.gain,
        lost=item["lost"],
        lost_at=scored.lost_at,
        folded_id=case_id.casefold(),
        tags=tags_of(item),
    )
