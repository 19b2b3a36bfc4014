"""Splitting by case and by time, so that nothing is judged on what it has seen."""

from collections.abc import Sequence

import numpy as np

from app.arrays import Ints
from app.eventlog.case import Case

HELD_OUT = 0.2


def by_start(cases: Sequence[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: case.started_at)


def split_by_time(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """The earlier cases, cut off where the test period begins, and the latest fifth."""
    ordered = by_start(cases)
    boundary = round(len(ordered) * (1 - HELD_OUT))
    earlier, later = ordered[:boundary], ordered[boundary:]
    return [_until(case, later[0].started_at) for case in earlier], later


def folds_in_time(cases: Sequence[Case], count: int) -> Ints:
    """Each class, in the given order, cut into runs: a fold then tests a period that its model never saw."""
    undesired = np.array([case.undesired for case in cases])
    folds = np.zeros(len(cases), int)
    for members in (undesired, ~undesired):
        folds[members] = np.arange(members.sum()) * count // max(members.sum(), 1)
    return folds


def _until(case: Case, moment: float) -> Case:
    length = sum((event.timestamp or 0.0) <= moment for event in case.trace.events)
    return case if length == len(case.trace.events) else case._replace(trace=case.trace.prefix(length))
