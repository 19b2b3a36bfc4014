"""A closed case files its own outcome.

If nobody asked about it while it ran, some of its prefixes are predicted now, so that a team that only sends
events has its calibration and coverage too. Those predictions count as no answers.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, select

from app.bundle.fingerprints import seen_in_training
from app.cases import outcomes
from app.cases.live_quality import with_firsts
from app.cases.outcomes import NewCase
from app.cases.stored.case import StoredCase
from app.errors import CounterflowError
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.prediction.questions import as_modelled
from app.prediction.queue import Question, answer_all
from app.prediction.replies import prediction_of
from app.service.models import Model
from app.store import tallies
from app.store.bulk import BulkInsert, among, insert_all, lock_all, of_cases, upsert
from app.store.records import Prediction
from app.store.tables import cases, predictions, worklist

PREFIXES = 8


class Ending(NamedTuple):
    case: StoredCase
    started_at: float | None
    undesired: bool | None
    """None where the trace does not tell, or a report overrules it."""
    finished_at: float | None
    replayed: list[Prediction]


class ClosedRow(NamedTuple):
    model: str
    case_id: str
    time: float
    started_at: float | None
    undesired: bool | None
    finished_at: float | None
    reported_at: float | None
    priority: None = None


def predicted(connection: Connection, model: str, case_ids: Collection[str]) -> set[str]:
    """Those of the cases that have predictions."""
    query = select(cases.c.case_id).filter_by(model=model).where(among(connection, cases.c.case_id, case_ids))
    return set(connection.scalars(query.where(exists().where(outcomes.predictions_of(cases.c)))))


def endings(model: Model, closed: Sequence[StoredCase], asked: Collection[str], now: float) -> list[Ending]:
    task = model.bundle.task
    traces = [as_modelled(case.trace(task.log), model.bundle) for case in closed]
    unasked = [trace for trace in traces if trace.events and trace.case_id not in asked]
    questions = [
        Question(model, prefix) for trace in _unseen(unasked, model) for prefix in _prefixes(trace, task)
    ]
    replayed = defaultdict(list)
    for question, answer in zip(questions, answer_all(questions), strict=True):
        if not isinstance(answer, CounterflowError):
            replayed[question.trace.case_id].append(prediction_of(now, question, answer))
    return [
        Ending(
            case,
            started_at=trace.events[0].timestamp if trace.events else None,
            undesired=None if case.reported else _label(trace, task),
            finished_at=task.log.end_of(trace) if trace.events and trace.finished else None,
            replayed=replayed[case.case_id],
        )
        for case, trace in zip(closed, traces, strict=True)
    ]


def file(connection: Connection, model: str, ended: Sequence[Ending], now: float) -> None:
    """The stored cases must be locked. Filing the same again changes nothing."""
    if not (by_id := {ending.case.case_id: ending for ending in ended}):
        return
    connection.execute(delete(worklist).where(of_cases(connection, worklist, model, by_id)))
    lock_all(connection, cases, (NewCase(model, each.case.case_id, each.case.time) for each in ended))
    asked = predicted(connection, model, by_id)
    known = select(cases).filter_by(model=model).where(among(connection, cases.c.case_id, by_id))
    rows, added, relabelled = [], [], False
    for before in connection.execute(known).all():
        ending = by_id[before.case_id]
        row = ClosedRow(
            model,
            before.case_id,
            max(before.time, ending.case.time),
            ending.started_at or before.started_at,
            *_truth(ending, before.undesired, before.finished_at, before.reported_at, now),
        )
        rows.append(row)
        if row.undesired is None:
            continue
        if row.case_id not in asked:
            added += [
                each._replace(undesired=row.undesired, finished_at=row.finished_at, replayed=True)
                for each in with_firsts(ending.replayed)
            ]
        elif row.reported_at != before.reported_at:
            outcomes.label(connection, before, row.undesired, row.finished_at)
            relabelled = True
    insert_all(connection, upsert(cases, rows), BulkInsert(predictions, added), tallies.change(added))
    if added or relabelled:
        outcomes.note_change(connection, model)


def _truth(
    ending: Ending, undesired: bool | None, finished_at: float | None, reported_at: float | None, now: float
) -> tuple[bool | None, float | None, float | None]:
    """A report holds, but the trace gives the end if the report left that out."""
    truth = (undesired, finished_at)
    if ending.undesired is not None:
        truth = (ending.undesired, ending.finished_at)
    elif undesired is not None:
        truth = (undesired, finished_at or ending.finished_at)
    return *truth, reported_at if truth == (undesired, finished_at) else now


def _label(trace: Trace, task: Task) -> bool | None:
    if not (trace.finished and trace.events):
        return None
    try:
        return task.lost_in_silence(trace) or task.outcome.label(trace)
    except CounterflowError:  # Such as a deadline, in a trace without times.
        return None


def _unseen(traces: Sequence[Trace], model: Model) -> Iterator[Trace]:
    """A back-fill may hold the model's training cases, on which it would look better than it is."""
    return compress(traces, ~seen_in_training(traces, model.bundle.files))


def _prefixes(trace: Trace, task: Task) -> Iterator[Trace]:
    """Evenly spread over the moments at which the case was running and its outcome open."""
    finish = trace.first(task.log.finished_when)
    running = len(trace.events) - trace.finished if finish is None else finish
    try:
        lengths = [length for length in task.outcome.open_lengths(trace) if length <= running]
    except CounterflowError:
        return iter(())
    return map(trace.prefix, lengths[:: math.ceil(len(lengths) / PREFIXES) or 1])
