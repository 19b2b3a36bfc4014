"""The stored cases of a model, each with its arm and the advice that it got."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from sqlalchemy import Connection, func, select, union_all

from app.bundle.bundle import Bundle
from app.cases.stored import traces
from app.eventlog.trace import Trace
from app.export.endings import logged, with_ending
from app.impact import assignments, following
from app.prediction.predictor import Predictor
from app.prediction.questions import as_modelled
from app.recommendations.given import Given
from app.store import tables
from app.store.bulk import among
from app.store.database import Database

CASES_AT_ONCE = 1000
UNTIMED = "they have no timestamps"
OPEN = "they are open, and without `finished_when` a log would show them as ended"
CONTRADICTED = "their events do not show the outcome that was reported"


class SeenCase(NamedTuple):
    trace: Trace
    inferred_from: int
    """From this index on, events were added or changed to show the reported outcome."""
    control: bool | None
    advice: Mapping[int, Given]
    """By the index of the event that came next."""


def seen_cases(database: Database, bundle: Bundle, left_out: Counter[str]) -> Iterator[list[SeenCase]]:
    """In pieces, oldest first. Those that would mislead training are counted in `left_out` by the reason."""
    known = union_all(
        *(
            select(table.c.case_id, table.c.time).filter_by(model=bundle.name)
            for table in (tables.traces, tables.submissions)
        )
    ).subquery()
    with database.reading() as connection:
        oldest_first = (
            select(known.c.case_id).group_by(known.c.case_id).order_by(func.max(known.c.time), "case_id")
        )
        case_ids = connection.scalars(oldest_first).all()
    for some in batched(case_ids, CASES_AT_ONCE, strict=False):
        with database.reading() as connection:
            piece = list(_piece(connection, bundle, some, left_out))
        yield piece


def _piece(
    connection: Connection, bundle: Bundle, case_ids: Sequence[str], left_out: Counter[str]
) -> Iterator[SeenCase]:
    task, stored, filed = bundle.task, traces.read(connection, bundle, case_ids), tables.cases.c
    modelled = {key: as_modelled(stored[key].trace(task.log), bundle) for key in case_ids if key in stored}
    arms = assignments.arms(connection, bundle.name, case_ids)
    advice = following.given(connection, bundle.name, modelled)
    reports = select(filed.case_id, filed.undesired, filed.finished_at).where(
        filed.model == bundle.name, among(connection, filed.case_id, case_ids), filed.undesired.is_not(None)
    )
    outcomes = {row.case_id: row for row in connection.execute(reports)}
    for case_id, trace in modelled.items():
        if not trace.events:
            continue
        case, shown = stored[case_id], trace
        if bundle.part(Predictor).encoding.timed and not trace.timed:
            left_out[UNTIMED] += 1
            continue
        if not (case.closed or task.log.finished_when):
            left_out[OPEN] += 1
            continue
        # A case that a finishing step closed shows its outcome as it is.
        declared = case.reported or trace.as_of is not None
        if case.closed and (declared or logged(trace, task) is None) and case_id in outcomes:
            if (ended := with_ending(trace, *outcomes[case_id][1:], task)) is None:
                left_out[CONTRADICTED] += 1
                continue
            shown = ended
        unchanged = sum(own == other for own, other in zip(trace.events, shown.events, strict=False))
        yield SeenCase(shown, unchanged, arms.get(case_id), advice[case_id])
