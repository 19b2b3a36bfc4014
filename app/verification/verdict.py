"""Whether a recorded answer is the one that its model gives, in words for an auditor."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from fastapi.routing import APIRoute

from app.api import limits
from app.capabilities import CAPABILITIES
from app.errors import NotFound
from app.eventlog.as_json import iso_time
from app.prediction.replies import Reply
from app.prediction.schemas import BatchIn, TraceIn
from app.store import journal
from app.store.database import Database
from app.store.records import AuditRow
from app.verification.differences import differences
from app.verification.scratch import NotKept, recompute

MOST_DIFFERENCES = 20
type Body = dict[str, Any]


class Result(IntEnum):
    """The command's exit status."""

    MATCHES = 0
    DIFFERS = 1
    INCOMPLETE = 3


class Verification(NamedTuple):
    result: Result
    lines: list[str]


def verify(database: Database, request_id: str, copies: Sequence[Path] = ()) -> Verification:
    with database.reading() as connection:
        record = journal.find(connection, request_id=request_id)
    if record is None:
        raise NotFound(f"The audit log has no request {request_id}. It may have been purged.")
    try:
        result, lines = _judge(database, record, copies)
    except NotKept as cause:
        result, lines = Result.INCOMPLETE, [f"Cannot be recomputed: {cause}"]
    return Verification(result, [_heading(record), *lines])


def _judge(database: Database, record: AuditRow, copies: Sequence[Path]) -> Verification:
    body, recorded = _bodies(record)
    if "truncated" in recorded:  # A search that finished then must not be cut short by a slower machine now.
        body["budget_ms"] = 1 if recorded["truncated"] else limits.BUDGET_MS
    recomputed = recompute(database, record, body, copies)
    if _is_problem(recomputed):
        return Verification(Result.DIFFERS, [f"Differs: the request is now refused. {recomputed['detail']}"])
    gap = None
    if recorded.get("truncated") or recomputed.get("truncated"):
        when = "at the time" if recorded["truncated"] else "on this machine"
        gap = f"The search ran out of time {when}, so what it found cannot be recomputed."
        recorded = {
            key: recorded[key] for key in recorded if key in Reply.__annotations__.keys() - {"warnings"}
        }
    elif "traces" in body:
        recorded, recomputed = _by_answered_position(recorded["results"], recomputed["results"])
        if record.erased_at:
            gap = f"A case was erased from this batch on {iso_time(record.erased_at)}, with its answer."
    if found := list(differences(recorded, recomputed)):
        return Verification(Result.DIFFERS, _listed(found))
    if gap:
        return Verification(Result.INCOMPLETE, [f"Matches in part. {gap} The rest is as recorded."])
    return Verification(Result.MATCHES, ["Matches: the recomputed answer is the recorded one."])


def _bodies(record: AuditRow) -> tuple[Body, Body]:
    """The request and its answer, unless there is nothing to recompute."""
    if record.erased_at and not record.request:
        raise NotKept(f"its case was erased on {iso_time(record.erased_at)}, and the trace with it.")
    if record.status != 200:
        raise NotKept(f"the request was refused with status {record.status}, so there is no answer.")
    if not (record.path in _scoring_paths() and record.request and record.response):
        raise NotKept(f"{record.path} is no scoring route: its answer came from the database, not a model.")
    body, answer = orjson.loads(record.request), orjson.loads(record.response)
    if "traces" in body and not any(map(_is_answer, answer["results"])):
        raise NotKept(f"each of the batch's traces was refused{' or erased' if record.erased_at else ''}.")
    return body, answer


def _scoring_paths() -> set[str]:
    """Those of the routes that take a trace, or a batch of them."""
    routes = (route for capability in CAPABILITIES for route in capability.router.routes)
    bodies = {
        route.path: route.body_field.field_info.annotation
        for route in routes
        if isinstance(route, APIRoute) and route.body_field
    }
    return {
        path
        for path, kind in bodies.items()
        if isinstance(kind, type) and issubclass(kind, (TraceIn, BatchIn))
    }


def _by_answered_position(recorded: list[Any], recomputed: list[Any]) -> tuple[Body, Body]:
    """The log does not keep a batch's erased traces, nor most of its refused ones."""
    answered = {f"results[{at}]": at for at, result in enumerate(recorded) if _is_answer(result)}
    then, now = ({place: results[at] for place, at in answered.items()} for results in (recorded, recomputed))
    return then, now


def _is_answer(result: Body | None) -> bool:
    return result is not None and not _is_problem(result)


def _is_problem(answer: Body) -> bool:
    return {"status", "code", "detail"} <= answer.keys()


def _heading(record: AuditRow) -> str:
    heading = f"{record.path} at {iso_time(record.time)}"
    if record.model:
        heading += (
            f", answered by {record.model} (version {record.model_version}, calibration {record.calibration})"
        )
    return f"{heading}."


def _listed(found: list[str]) -> list[str]:
    more = len(found) - MOST_DIFFERENCES
    return [
        "Differs: the recomputed answer is not the recorded one.",
        *(f"  {line}" for line in found[:MOST_DIFFERENCES]),
        *([f"  and {more:,} more"] if more > 0 else []),
        "Either the record was changed, or this release of counterflow answers differently from that day's.",
    ]
