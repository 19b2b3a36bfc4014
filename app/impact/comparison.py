"""The advised cases beside the control group, by assignment, whatever staff then did."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Subquery, case, func, select

from app.bundle.bundle import Bundle
from app.impact.sentences import NO_CONTROL_GROUP, summary
from app.impact.sequence import Sample, estimate, pooled
from app.prediction.adaptation import LATEST_ENDINGS, complete_until
from app.prediction.predictor import Predictor
from app.store.bulk import AnyRow
from app.store.tables import assignments, cases, worklist


class Arm(NamedTuple):
    cases: int
    undesired: int
    undesired_rate: float | None
    value: float | None
    """The mean worth of a case."""


class Impact(NamedTuple):
    model: str
    control_group: float
    advised: Arm
    control: Arm
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    waiting: int
    followed: float | None
    n_advice: int
    summary: str


def impact(connection: Connection, bundle: Bundle, now: float, since: float | None = None) -> Impact:
    """Of the cases that started at `since` or later."""
    worth, known = bundle.task.value, _cases(bundle, now, since)
    totals = connection.execute(
        select(
            func.count().label("cases"),
            func.min(known.c.started_at).filter(~known.c.closed, known.c.worth.is_(None)).label("first_open"),
            func.coalesce(func.sum(known.c.advice), 0).label("advice"),
            func.sum(known.c.followed).label("followed"),
        )
    ).one()
    old_enough = _old_enough(connection, bundle, known, totals.first_open, now)
    rows = connection.execute(
        select(
            known.c.share,
            known.c.control,
            func.count().filter(known.c.undesired).label("undesired"),
            func.count(),
            func.sum(known.c.worth),
            func.sum(known.c.worth * known.c.worth),
            func.min(known.c.worth),
            func.max(known.c.worth),
        )
        .where(known.c.worth.is_not(None), old_enough)
        .group_by(known.c.share, known.c.control)
    ).all()
    by_share: dict[float, list[Sample]] = defaultdict(lambda: [Sample(), Sample()])
    for row in rows:
        by_share[row.share][row.control] = _sample(row)
    gain = estimate([(advised, control) for advised, control in by_share.values()], worth.stake)
    advised, control = (_arm([row for row in rows if row.control == arm]) for arm in (False, True))
    share = bundle.task.actions.control_group
    return Impact(
        bundle.name,
        share,
        advised,
        control,
        *gain,
        waiting=max(totals.cases - advised.cases - control.cases, 0),
        followed=totals.followed / totals.advice if totals.advice else None,
        n_advice=totals.advice,
        summary=summary(gain, bundle.task) if share or totals.cases else NO_CONTROL_GROUP,
    )


def _cases(bundle: Bundle, now: float, since: float | None) -> Subquery:
    """An open case that is lost counts as undesired, or an arm would gain by leaving such cases open."""
    own = assignments.c
    undesired = func.coalesce(cases.c.undesired, case((worklist.c.lost_at < now, True)))
    loss = case((undesired, bundle.task.value.stake), (~undesired, 0.0))
    started_at = func.coalesce(own.started_at, own.assigned_at)
    query = select(
        *own["share", "control", "assigned_at", "closed", "advice", "followed"],
        started_at.label("started_at"),
        undesired.label("undesired"),
        (own.money - loss).label("worth"),
    ).select_from(assignments)
    for table in (cases, worklist):
        query = query.outerjoin(table, (table.c.model == own.model) & (table.c.case_id == own.case_id))
    return query.where(own.model == bundle.name, started_at >= (since or -math.inf)).subquery()


def _old_enough(
    connection: Connection, bundle: Bundle, known: Subquery, first_open: float | None, now: float
) -> ColumnElement[bool]:
    """Short cases end first. So a case counts once its cohort has had time to end, or has ended."""
    predictor = bundle.part(Predictor)
    reported = (
        select(cases.c.finished_at).filter_by(model=bundle.name).where(cases.c.reported_at.is_not(None))
    )
    latest = reported.where(cases.c.finished_at.is_not(None)).order_by(cases.c.finished_at.desc())
    cutoff = complete_until(predictor, connection.scalars(latest.limit(LATEST_ENDINGS)))
    return (
        (known.c.started_at <= cutoff)
        | (known.c.assigned_at <= now - predictor.encoding.horizon)
        | (known.c.started_at < (math.inf if first_open is None else first_open))
    )


def _sample(row: AnyRow) -> Sample:
    return Sample(*row[-len(Sample._fields) :])


def _arm(rows: Sequence[Any]) -> Arm:
    sample, undesired = pooled(map(_sample, rows)), sum(row.undesired for row in rows)
    if not sample.size:
        return Arm(0, 0, None, None)
    return Arm(sample.size, undesired, undesired / sample.size, sample.mean)
