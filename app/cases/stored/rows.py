"""A stored case as a row of `traces`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from app.cases.stored.case import StoredCase
from app.eventlog.trace import Event, Trace


class TraceRow(NamedTuple):
    model: str
    case_id: str
    time: float | None
    request_id: str | None
    revision: str | None
    events: str | None
    """A list of [activity, timestamp, start, resource, attributes]."""
    submitted: str | None
    """[events, attributes, finished, as_of]"""
    submitted_at: float | None
    closed_at: float | None
    reported: bool | None
    earlier_end: float | None


def as_row(model: str, case: StoredCase, revision: str) -> TraceRow:
    sent = case.submitted
    return TraceRow(
        model,
        case.case_id,
        case.time,
        case.request_id,
        revision,
        orjson.dumps(_plain(case.events)).decode() if case.events else None,
        _submitted(sent) if sent else None,
        case.submitted_at,
        case.closed_at,
        case.reported,
        case.earlier_end,
    )


def as_case(row: TraceRow) -> StoredCase:
    submitted = None
    if row.submitted:
        events, *rest = orjson.loads(row.submitted)
        submitted = Trace(_events(events), row.case_id, *rest)
    return StoredCase(
        row.case_id,
        row.time or 0.0,
        row.request_id or "",
        row.revision,
        _events(orjson.loads(row.events)) if row.events else (),
        submitted,
        row.submitted_at or 0.0,
        row.closed_at,
        bool(row.reported),
        row.earlier_end,
    )


def _submitted(trace: Trace) -> str:
    return orjson.dumps((_plain(trace.events), trace.attributes, trace.finished, trace.as_of)).decode()


def _plain(events: Sequence[Event]) -> list[tuple[Any, ...]]:
    return list(map(tuple, events))


def _events(rows: list[list[Any]]) -> tuple[Event, ...]:
    return tuple(map(Event._make, rows))
