"""Writing requests down: their audit rows, and the predictions that they made."""

from collections.abc import Sequence

from sqlalchemy import Connection

from app.store import tables, tallies
from app.store.bulk import insert_rows
from app.store.records import Entry, LatestAnswer

KEEP_THE_LATEST = """
    ON CONFLICT (model, case_id) DO UPDATE SET
        "time" = excluded."time", "position" = excluded."position", answer = excluded.answer,
        worry = CASE WHEN cases.reported_at IS NULL THEN excluded.worry END
    WHERE excluded."time" >= cases."time"
"""


def append(connection: Connection, entries: Sequence[Entry]) -> list[bool]:
    """Say for each entry whether it was written: one whose idempotency key is taken is left out."""
    # Every transaction takes its locks in the same order, so that two workers cannot deadlock.
    rows = sorted((entry.audit for entry in entries), key=lambda row: row.idempotency_key or "")
    tail = "ON CONFLICT DO NOTHING RETURNING request_id"
    written = set(insert_rows(connection, tables.audit, [row._asdict() for row in rows], tail).scalars())
    kept = [entry for entry in entries if entry.audit.request_id in written]
    _add_mentions(connection, kept)
    _add_predictions(connection, kept)
    _keep_latest(connection, [latest for entry in kept for latest in entry.latest])
    return [entry.audit.request_id in written for entry in entries]


def _add_mentions(connection: Connection, entries: Sequence[Entry]) -> None:
    rows = [
        {**mention._asdict(), "request_id": entry.audit.request_id, "time": entry.audit.time}
        for entry in entries
        for mention in entry.mentions
    ]
    if rows:
        insert_rows(connection, tables.mentions, rows)


def _add_predictions(connection: Connection, entries: Sequence[Entry]) -> None:
    if predictions := [prediction for entry in entries for prediction in entry.predictions]:
        insert_rows(connection, tables.predictions, [prediction._asdict() for prediction in predictions])
        tallies.add(connection, predictions)


def _keep_latest(connection: Connection, answers: Sequence[LatestAnswer]) -> None:
    latest = {(answer.model, answer.case_id): answer for answer in sorted(answers, key=lambda one: one.time)}
    if latest:
        insert_rows(
            connection, tables.cases, [latest[key]._asdict() for key in sorted(latest)], KEEP_THE_LATEST
        )
