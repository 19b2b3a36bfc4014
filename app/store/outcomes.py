"""Tying a case's real outcome to its stored predictions."""

from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Subquery, func, select, union_all, update

from app.store import tallies
from app.store.bulk import Insert, insert_all
from app.store.records import Prediction
from app.store.tables import cases, feedback, predictions

EVIDENCE_PER_CASE = 32


class Outcome(NamedTuple):
    model: str
    case_id: str
    undesired: bool
    finished_at: float | None
    reported_at: float


class Revision(NamedTuple):
    model: str
    revision: int


class StoredHistory(NamedTuple):
    evidence: list[str]
    undesired: bool | None
    finished_at: float | None


def report(connection: Connection, outcome: Outcome) -> int:
    """Return how many predictions the case has. A later report replaces an earlier one."""
    case = {"model": outcome.model, "case_id": outcome.case_id}
    known = connection.execute(
        select(cases.c.undesired, cases.c.finished_at).filter_by(**case).with_for_update()
    ).first()
    if known is None:
        return 0
    finished_at = known.finished_at if outcome.finished_at is None else outcome.finished_at
    truth = {"undesired": outcome.undesired, "finished_at": finished_at}
    before = [Prediction._make(row) for row in connection.execute(select(predictions).filter_by(**case))]
    after = [row._replace(undesired=outcome.undesired, finished_at=finished_at) for row in before]
    if after != before:
        connection.execute(update(predictions).filter_by(**case).values(truth))
        insert_all(connection, tallies.change(after, before))
    if (outcome.undesired, finished_at) != tuple(known):
        connection.execute(
            update(cases).filter_by(**case).values(**truth, reported_at=outcome.reported_at, worry=None)
        )
        note_change(connection, outcome.model)
    return len(before)


def note_change(connection: Connection, model: str) -> None:
    count = "ON CONFLICT (model) DO UPDATE SET revision = feedback.revision + 1"
    insert_all(connection, Insert(feedback, [Revision(model, 1)], count))


def revision(connection: Connection, model: str) -> int:
    return connection.scalar(select(feedback.c.revision).filter_by(model=model)) or 0


def latest_endings(connection: Connection, model: str, limit: int) -> list[float | None]:
    query = select(cases.c.finished_at).filter_by(model=model).where(cases.c.reported_at.is_not(None))
    return list(connection.scalars(query.order_by(cases.c.reported_at.desc()).limit(limit)))


def histories(
    connection: Connection, model: str, version: str, complete_until: float, limit: int
) -> list[StoredHistory]:
    """The latest cases of each kind: ended and in a complete cohort, ended and younger, and still open.

    The latest reports alone would not do: of an old cohort, they hold only the longest cases.
    """
    started_at, reported_at = cases.c.started_at, cases.c.reported_at
    young = started_at > complete_until
    kinds = (
        (reported_at.is_not(None) & (started_at <= complete_until), started_at),
        (reported_at.is_not(None) & (young | started_at.is_(None)), reported_at),
        (reported_at.is_(None) & young, started_at),
    )
    of_model = select(cases.c.case_id, cases.c.undesired, cases.c.finished_at).filter_by(model=model)
    latest = (of_model.where(kind).order_by(age.desc()).limit(limit).subquery() for kind, age in kinds)
    chosen = union_all(*map(select, latest)).subquery()
    rows = connection.execute(_evidence(version, chosen))
    return [
        StoredHistory([row.evidence for row in own], undesired, finished_at)
        for (_, undesired, finished_at), own in groupby(rows, key=lambda row: row[:3])
    ]


def _evidence(version: str, chosen: Subquery) -> Select[*tuple[Any, ...]]:
    """Asking the same question again adds no evidence, and a case that is polled gives an even sample."""
    case_id, text = chosen.c.case_id, predictions.c.evidence
    latest_first = func.max(predictions.c.time).desc(), text
    distinct = (
        select(
            chosen,
            text,
            (func.row_number().over(partition_by=case_id, order_by=latest_first) - 1).label("rank"),
            ((func.count().over(partition_by=case_id) - 1) // EVIDENCE_PER_CASE + 1).label("stride"),
        )
        .where(predictions.c.case_id == case_id, predictions.c.model_version == version, text.is_not(None))
        .group_by(*chosen.c, text)
        .subquery()
    )
    sample = select(distinct).where(distinct.c.rank % distinct.c.stride == 0)
    return sample.order_by(distinct.c.case_id, distinct.c.evidence)
