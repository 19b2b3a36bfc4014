"""Splitting by case and by time, so that nothing is judged on what it has seen."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from app.arrays import Ints
from app.eventlog.case import Case

PARTS = 5
PERIODS_A_FOLD = 4


def by_start(cases: Sequence[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: case.started_at)


def split_by_time(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """The earlier cases, cut off where the test period begins, and the latest fifth."""
    ordered = by_start(cases)
    if not ordered[0].trace.timed:
        last = _runs_of_each_class(ordered, PARTS) == PARTS - 1
        return list(compress(ordered, ~last)), list(compress(ordered, last))
    boundary = round(len(ordered) * (1 - 1 / PARTS))
    earlier, later = ordered[:boundary], ordered[boundary:]
    return [_until(case, later[0].started_at) for case in earlier], later


def folds_in_time(cases: Sequence[Case], count: int) -> Ints:
    """Periods dealt out in turn, so that a fold tests times that its model never saw.

    Both classes are cut at the same moments, or a model would learn that some periods hold one class alone.
    """
    if not cases[0].trace.timed:
        return _runs_of_each_class(cases, count)
    return np.arange(len(cases)) * count * PERIODS_A_FOLD // len(cases) % count


def _runs_of_each_class(cases: Sequence[Case], count: int) -> Ints:
    """Without times the file's order stands in for them, and a file may be sorted by outcome."""
    undesired = np.array([case.undesired for case in cases])
    runs = np.zeros(len(cases), int)
    for members in (undesired, ~undesired):
        runs[members] = np.arange(members.sum()) * count // max(int(members.sum()), 1)
    return runs


def _until(case: Case, moment: float) -> Case:
    length = sum((event.timestamp or 0.0) <= moment for event in case.trace.events)
    is_over = length == len(case.trace.events) and (case.trace.as_of or moment) <= moment
    return case if is_over else case._replace(trace=case.trace.prefix(length))
