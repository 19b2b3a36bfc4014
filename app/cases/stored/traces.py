"""Reading and changing stored cases. A change is `lock` and then `save`, in one transaction."""

from collections.abc import Collection, Iterator, Sequence
from itertools import batched
from secrets import token_hex
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from app.api import limits
from app.bundle.bundle import Bundle
from app.cases import outcomes
from app.cases.stored import attribute_names, submissions
from app.cases.stored.case import StoredCase
from app.cases.stored.rows import TraceRow, as_case, as_row
from app.cases.stored.submissions import SubmittedTrace
from app.errors import InvalidTrace
from app.store import tables
from app.store.bulk import insert_all, lock_all, of_cases, upsert, use_indexes
from app.store.tables import traces, worklist

CASES_IN_MEMORY = 1000


class Key(NamedTuple):
    model: str
    case_id: str


class Changed(NamedTuple):
    """A row of the worklist that asks for its case to be scored again, before any that changed earlier."""

    model: str
    case_id: str
    time: float
    size: int
    """In characters of JSON."""
    closed: bool
    scored_at: float
    leased_until: float = 0.0


def read(connection: Connection, bundle: Bundle, case_ids: Collection[str]) -> dict[str, StoredCase]:
    """Those of the cases that have a trace, with all that has been acknowledged of them."""
    use_indexes(connection)
    # In this order, a submission that is taken over meanwhile is seen twice, and never missed.
    waiting = submissions.peek(connection, bundle, case_ids)
    cases = _with_submissions(saved(connection, bundle.name, case_ids), waiting, bundle)
    if reported := [case_id for case_id, case in cases.items() if case.reported]:
        for case_id, outcome in outcomes.filed(connection, bundle.name, reported).items():
            cases[case_id] = cases[case_id]._replace(reported_outcome=outcome)
    return {case_id: case for case_id, case in cases.items() if not case.is_empty}


def saved(connection: Connection, model: str, case_ids: Collection[str]) -> dict[str, StoredCase]:
    query = select(*traces.c[TraceRow._fields]).where(of_cases(connection, traces, model, case_ids))
    rows = map(TraceRow._make, connection.execute(query).all())
    return {row.case_id: as_case(row) for row in rows}


def lock(connection: Connection, bundle: Bundle, case_ids: Collection[str]) -> dict[str, StoredCase]:
    """Every one of the cases, empty if it is unknown. All of them must be saved."""
    use_indexes(connection)
    lock_all(connection, traces, (Key(bundle.name, case_id) for case_id in case_ids))
    waiting = submissions.take(connection, bundle, case_ids)
    return _with_submissions(saved(connection, bundle.name, case_ids), waiting, bundle)


def lock_in_parts(
    connection: Connection, bundle: Bundle, case_ids: Collection[str]
) -> Iterator[Collection[StoredCase]]:
    """As `lock`, with only a part in memory at a time."""
    if len(case_ids) > CASES_IN_MEMORY:
        lock_all(connection, traces, (Key(bundle.name, case_id) for case_id in case_ids))
    for part in batched(case_ids, CASES_IN_MEMORY, strict=False):
        yield lock(connection, bundle, part).values()


def save(connection: Connection, model: str, cases: Collection[StoredCase]) -> None:
    kept = [case for case in cases if case.closed or not case.is_empty]
    if len(kept) < len(cases):  # Locking has made their rows.
        unknown = {case.case_id for case in cases} - {case.case_id for case in kept}
        connection.execute(delete(traces).where(of_cases(connection, traces, model, unknown)))
    revision = token_hex(8)
    rows = [_within_limit(as_row(model, case, revision)) for case in kept]
    changed = [
        Changed(model, case.case_id, case.time, _size(row), case.closed, -case.time)
        for case, row in zip(kept, rows, strict=True)
    ]
    insert_all(connection, upsert(traces, rows), upsert(worklist, changed))
    attribute_names.note(connection, model, kept)


def take_over(connection: Connection, bundle: Bundle, case_ids: Collection[str]) -> None:
    """Move these cases' submissions into their stored traces."""
    save(connection, bundle.name, lock(connection, bundle, case_ids).values())


def erase(connection: Connection, model: str, case_id: str) -> None:
    """The lock waits for work on the case that has begun; what begins later finds nothing to work on."""
    lock_all(connection, traces, [Key(model, case_id)])
    for table in (tables.submissions, traces, worklist, tables.assignments):
        connection.execute(delete(table).filter_by(model=model, case_id=case_id))


def _with_submissions(
    cases: dict[str, StoredCase], waiting: Sequence[SubmittedTrace], bundle: Bundle
) -> dict[str, StoredCase]:
    for case_id, trace, at, request_id in waiting:
        case = cases.get(case_id) or StoredCase(case_id)
        cases[case_id] = case.with_submission(trace, at, request_id, bundle.task.log)
    return cases


def _size(row: TraceRow) -> int:
    return len(row.events or "") + len(row.submitted or "")


def _within_limit(row: TraceRow) -> TraceRow:
    if len(row.events or "") > limits.BODY_BYTES:
        raise InvalidTrace(
            f"events: those of the case {row.case_id!r} would take more than {limits.BODY_BYTES >> 20} MiB"
        )
    return row
