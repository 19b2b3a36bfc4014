"""Tying a case's real outcome to its stored predictions."""

from collections.abc import Collection
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    Subquery,
    and_,
    delete,
    func,
    select,
    type_coerce,
    union,
    update,
)

from app.cases.live_quality import with_firsts
from app.errors import InvalidRequest
from app.prediction.answer import Label
from app.store import tallies
from app.store.bulk import BulkInsert, among, insert_all, of_model
from app.store.records import Prediction
from app.store.tables import cases, feedback, predictions

EVIDENCE_PER_CASE = 32
LATE_CASES_AT_ONCE = 200


class OutcomeReport(NamedTuple):
    model: str
    case_id: str
    undesired: bool
    finished_at: float | None
    reported_at: float


class NewCase(NamedTuple):
    model: str
    case_id: str
    time: float


class Revision(NamedTuple):
    model: str
    revision: int


class StoredHistory(NamedTuple):
    evidence: list[str]
    undesired: bool | None
    finished_at: float | None


def report(connection: Connection, outcome: OutcomeReport) -> int:
    """Return how many predictions the case has so far. A later report replaces an earlier one."""
    key = {"model": outcome.model, "case_id": outcome.case_id}
    # The outcome of an unknown case is kept, since its first prediction may still be on its way.
    unknown = NewCase(outcome.model, outcome.case_id, outcome.reported_at)
    insert_all(connection, BulkInsert(cases, [unknown], "ON CONFLICT DO NOTHING"))
    case = connection.execute(select(cases).filter_by(**key).with_for_update()).one()
    if None not in (outcome.finished_at, case.started_at) and outcome.finished_at < case.started_at:
        raise InvalidRequest("finished_at: it is before the case's first event")
    finished_at = case.finished_at if outcome.finished_at is None else outcome.finished_at
    truth = {"undesired": outcome.undesired, "finished_at": finished_at}
    label(connection, case, outcome.undesired, finished_at)
    count = connection.scalar(select(func.count()).where(predictions_of(case))) or 0
    if (outcome.undesired, finished_at) != (case.undesired, case.finished_at):
        connection.execute(
            update(cases).filter_by(**key).values(**truth, reported_at=outcome.reported_at, priority=None)
        )
        if count:
            note_change(connection, outcome.model)
    return count


def filed(connection: Connection, model: str, case_ids: Collection[str]) -> dict[str, Label]:
    query = select(cases.c.case_id, cases.c.undesired).where(
        cases.c.model == model, among(connection, cases.c.case_id, case_ids), cases.c.undesired.is_not(None)
    )
    return {row.case_id: "undesired" if row.undesired else "desired" for row in connection.execute(query)}


def any_late(connection: Connection) -> bool:
    return bool(connection.scalar(select(select(cases).where(cases.c.asked_late.is_not(None)).exists())))


def label_late(connection: Connection) -> None:
    """Label the predictions that came after their case's outcome. Answering only marks the case."""
    marked = select(cases).where(cases.c.asked_late.is_not(None)).limit(LATE_CASES_AT_ONCE)
    late = connection.execute(marked.with_for_update(skip_locked=True)).all()
    for case in late:
        label(connection, case, case.undesired, case.finished_at)
        unmark = update(cases).filter_by(model=case.model, case_id=case.case_id).values(asked_late=None)
        connection.execute(unmark)
    for model in sorted({case.model for case in late}):
        note_change(connection, model)


def label(connection: Connection, case: Row[Any], undesired: bool, finished_at: float | None) -> None:
    """Rows have no key by which to update one, so they are taken out and put back."""
    concerned = predictions_of(case) & (
        predictions.c.undesired.is_distinct_from(undesired)
        | predictions.c.finished_at.is_distinct_from(finished_at)
        | predictions.c.first_of.is_not(None)
    )
    taken = connection.execute(delete(predictions).where(concerned).returning(predictions))
    before = list(map(Prediction._make, taken))
    after = [row._replace(undesired=undesired, finished_at=finished_at) for row in with_firsts(before)]
    insert_all(connection, BulkInsert(predictions, after), tallies.change(after, before))


def predictions_of(case: Any) -> ColumnElement[bool]:
    """`case` is a row of the cases, or the columns of a query for them."""
    return and_(
        of_model(predictions, case.model),
        predictions.c.case_id == case.case_id,
        predictions.c.time > case.reused_after,
        func.coalesce(predictions.c.started_at > type_coerce(case.earlier_end, Double), True),
    )


def note_change(connection: Connection, model: str) -> None:
    count = "ON CONFLICT (model) DO UPDATE SET revision = feedback.revision + 1"
    insert_all(connection, BulkInsert(feedback, [Revision(model, 1)], count))


def revision(connection: Connection, model: str) -> int:
    return connection.scalar(select(feedback.c.revision).filter_by(model=model)) or 0


def latest_endings(connection: Connection, model: str, limit: int) -> list[float | None]:
    query = _predicted(model, cases.c.finished_at).where(cases.c.reported_at.is_not(None))
    return list(connection.scalars(query.order_by(cases.c.reported_at.desc()).limit(limit)))


def histories(
    connection: Connection, model: str, version: str, complete_until: float, limit: int
) -> list[StoredHistory]:
    """The latest cases of each kind: ended and in a complete cohort, ended and younger, and still open.

    The latest reports alone would not do: of an old cohort, they hold only the longest cases. A base rate
    also needs those of a complete cohort that nobody reported.
    """
    started_at, reported_at = cases.c.started_at, cases.c.reported_at
    young = started_at > complete_until
    kinds = (
        (reported_at.is_not(None) & (started_at <= complete_until), started_at),
        (reported_at.is_not(None) & (young | started_at.is_(None)), reported_at),
        (~young, started_at),
        (reported_at.is_(None) & young, started_at),
    )
    columns = cases.c["case_id", "undesired", "finished_at", "model", "reused_after", "earlier_end"]
    predicted = _predicted(model, *columns)
    latest = (predicted.where(kind).order_by(age.desc()).limit(limit).subquery() for kind, age in kinds)
    chosen = union(*map(select, latest)).subquery()
    rows = connection.execute(_evidence(version, chosen))
    return [
        StoredHistory([row.evidence for row in own], undesired, finished_at)
        for (_, undesired, finished_at), own in groupby(rows, key=lambda row: row[:3])
    ]


def _predicted(model: str, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    seen = cases.c.answer.is_not(None) | cases.c.started_at.is_not(None)
    return select(*columns).where(cases.c.model == model, seen)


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
        .where(predictions_of(chosen.c), predictions.c.model_version == version, text.is_not(None))
        .group_by(*chosen.c, text)
        .subquery()
    )
    sample = select(distinct).where(distinct.c.rank % distinct.c.stride == 0)
    return sample.order_by(distinct.c.case_id, distinct.c.evidence)
