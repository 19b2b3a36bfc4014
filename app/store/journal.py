"""Writing requests down: their audit rows, and the predictions that they made."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, exc, false, select

from app.store import tables, tallies
from app.store.bulk import BulkInsert, insert_all
from app.store.database import Database
from app.store.records import AuditRow, Entry, LatestAnswer

# A trace that begins after its id's case ended is a new case, which the earlier one's traces do not touch.
END = "coalesce(cases.finished_at, cases.reported_at)"
IS_NEW = f"excluded.started_at > {END}"
IS_OPEN = f"cases.reported_at IS NULL OR {IS_NEW}"
KEEP_THE_LATEST = f"""
    ON CONFLICT (model, case_id) DO UPDATE SET
        "time" = CASE WHEN excluded."time" > cases."time" THEN excluded."time" ELSE cases."time" END,
        "position" = excluded."position", answer = excluded.answer, lost_at = excluded.lost_at,
        started_at = coalesce(excluded.started_at, cases.started_at),
        priority = CASE WHEN {IS_OPEN} THEN excluded.priority END,
        undesired = CASE WHEN {IS_OPEN} THEN NULL ELSE cases.undesired END,
        finished_at = CASE WHEN {IS_OPEN} THEN NULL ELSE cases.finished_at END,
        reported_at = CASE WHEN {IS_OPEN} THEN NULL ELSE cases.reported_at END,
        asked_late = CASE WHEN {IS_OPEN} THEN NULL ELSE TRUE END,
        reused_after = CASE WHEN {IS_NEW} AND cases.answer IS NOT NULL
            THEN cases."time" ELSE cases.reused_after END,
        earlier_end = CASE WHEN {IS_NEW} THEN {END} ELSE cases.earlier_end END
    WHERE (excluded."time" >= cases."time" OR cases.reported_at IS NOT NULL)
        AND coalesce(excluded.started_at > cases.earlier_end, TRUE)
"""


class KeyTaken(Exception):
    """A duplicate of the request was recorded under its idempotency key first."""


class MentionRow(NamedTuple):
    case_id: str
    model: str | None
    position: int | None
    request_id: str
    time: float


def commit(database: Database, entries: Sequence[Entry]) -> list[bool]:
    """Say for each entry whether it was written: one whose idempotency key is taken is left out."""
    try:
        with database.inserting() as connection:
            append(connection, entries)
    except KeyTaken:
        half = len(entries) // 2
        return commit(database, entries[:half]) + commit(database, entries[half:]) if half else [False]
    return [True] * len(entries)


def append(connection: Connection, entries: Sequence[Entry]) -> None:
    try:
        insert_all(connection, *inserts(entries))
    except exc.IntegrityError as error:
        if "idempotency_key" in str(error.orig):
            raise KeyTaken from error
        raise


def inserts(entries: Sequence[Entry]) -> tuple[BulkInsert, ...]:
    # Every transaction takes its locks in the same order, so that two workers cannot deadlock.
    audit = sorted((entry.audit for entry in entries), key=lambda row: row.idempotency_key or "")
    mentions = [
        MentionRow(*mention, entry.audit.request_id, entry.audit.time)
        for entry in entries
        for mention in entry.mentions
    ]
    predictions = [prediction for entry in entries for prediction in entry.predictions]
    return (
        BulkInsert(tables.audit, audit),
        BulkInsert(tables.mentions, mentions),
        BulkInsert(tables.predictions, predictions),
        BulkInsert(tables.cases, _latest(entries), KEEP_THE_LATEST),
        BulkInsert(tables.submissions, [each for entry in entries for each in entry.submissions]),
        tallies.change(predictions),
    )


def find(connection: Connection, **columns: str) -> AuditRow | None:
    row = connection.execute(select(tables.audit).filter_by(**columns)).first()
    return AuditRow._make(row) if row else None


def require_writable(connection: Connection) -> None:
    connection.execute(tables.feedback.delete().where(false()))


def _latest(entries: Sequence[Entry]) -> list[LatestAnswer]:
    answers = sorted((answer for entry in entries for answer in entry.latest), key=lambda each: each.time)
    latest = {(answer.model, answer.case_id): answer for answer in answers}
    return [latest[case] for case in sorted(latest)]
