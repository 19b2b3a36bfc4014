"""Each case's arm, stored when the case is first seen, and what it has come to since."""

from collections.abc import Collection, Sequence
from itertools import compress
from typing import NamedTuple

from sqlalchemy import Connection, select

from app.bundle.bundle import Bundle
from app.bundle.fingerprints import seen_in_training
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.impact import following
from app.store.bulk import BulkInsert, insert_all, of_cases
from app.store.tables import assignments

# A case that starts later under the same id is a new one, and has yet to grow old.
KEEP_THE_ARM = """
    ON CONFLICT (case_id, model) DO UPDATE SET
        "time" = excluded."time", started_at = excluded.started_at, closed = excluded.closed,
        money = excluded.money, advice = excluded.advice, followed = excluded.followed,
        assigned_at = CASE WHEN excluded.started_at > assignments.started_at
            THEN excluded.assigned_at ELSE assignments.assigned_at END
    WHERE excluded.closed OR excluded."time" > assignments."time"
"""


class Seen(NamedTuple):
    trace: Trace
    """As the model reads it, and `finished` once the case has closed."""
    time: float
    """When a request last changed it."""


class Assignment(NamedTuple):
    case_id: str
    model: str
    time: float
    assigned_at: float
    share: float
    control: bool
    started_at: float | None
    closed: bool
    money: float | None
    advice: int
    followed: int


def note(connection: Connection, bundle: Bundle, seen: Sequence[Seen]) -> None:
    """The stored cases must be locked. A case is assigned only while its model has a control group."""
    task, by_id = bundle.task, {each.trace.case_id or "": each for each in seen}
    closed = {case_id: each.trace for case_id, each in by_id.items() if each.trace.finished}
    taking_part = set(arms(connection, bundle.name, closed))
    if task.actions.control_group:
        taking_part |= by_id.keys() - _learnt_from(bundle, [each for each in closed.values() if each.events])
    given = following.given(
        connection, bundle.name, {key: closed[key] for key in taking_part & closed.keys()}
    )
    rows = []
    for case_id in sorted(taking_part):
        trace, changed_at = by_id[case_id]
        taken = [following.was_taken(each, at, trace, task) for at, each in given.get(case_id, {}).items()]
        rows.append(
            Assignment(
                case_id,
                bundle.name,
                time=changed_at,
                assigned_at=changed_at,
                share=task.actions.control_group,
                control=task.in_control_group(case_id),
                started_at=trace.events[0].timestamp if trace.events else None,
                closed=trace.finished,
                money=_money(trace, task),
                advice=len(taken) - taken.count(None),
                followed=taken.count(True),
            )
        )
    insert_all(connection, BulkInsert(assignments, rows, KEEP_THE_ARM))


def arms(connection: Connection, model: str, case_ids: Collection[str]) -> dict[str, bool]:
    """Whether each is in the control group, of those that were assigned."""
    if not case_ids:
        return {}
    named = of_cases(connection, assignments, model, case_ids)
    query = select(assignments.c.case_id, assignments.c.control).where(named)
    return {row.case_id: row.control for row in connection.execute(query)}


def _learnt_from(bundle: Bundle, closed: Sequence[Trace]) -> set[str | None]:
    """These come from a back-fill. No advice reached them, so they would only dilute the gain."""
    return {trace.case_id for trace in compress(closed, seen_in_training(closed, bundle.files))}


def _money(trace: Trace, task: Task) -> float | None:
    """The case's worth, but for the stake that a bad ending loses. An attribute tells it only at the end."""
    if (task.value.attribute and not trace.finished) or (recorded := task.value.recorded(trace)) is None:
        return None
    return recorded - sum(task.actions.costs.get(activity, 0.0) for activity in trace.activities)
