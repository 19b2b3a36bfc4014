"""The period that an export covers. It holds only some of the cases that reach past either edge."""

import math
from collections.abc import Sequence

import numpy as np

from app.eventlog.trace import Trace

MISTYPED = 5
"""Fewer wrong dates than this cannot move an edge."""
FEWEST_MISSING = 25
"""In a whole log about `MISTYPED` endings are due by the time that so many have come."""


def window_end(traces: Sequence[Trace]) -> float:
    """The last event's time, ignoring times that would double the log's span."""
    times = np.sort([trace.events[-1].timestamp or 0.0 for trace in traces])
    trusted = times[-min(MISTYPED, 1 + len(times) // 10)]
    return float(times[times <= 2 * trusted - times[0]].max())


def window_start(finished: Sequence[Trace], end: float) -> float:
    """When an export of "everything touched since" begins; minus infinity for a log that is whole.

    No case ends before that day, though many that started earlier should have, going by the later ones.
    """
    if len(finished) < FEWEST_MISSING:
        return -math.inf
    first, last = np.array([(each.events[0].timestamp, each.events[-1].timestamp) for each in finished]).T
    endings = np.sort(last)[MISTYPED - 1 :]
    start = float(endings[0])
    ages, durations = start - first[first < start], np.sort((last - first)[first >= start])
    endings_due = np.searchsorted(durations, ages).sum() / max(len(durations), 1)
    # Where cases are closed in batches, the wait for the first batch is a pause like the later ones.
    longest_pause = np.diff(endings[endings <= end]).max(initial=0)
    return start if endings_due >= FEWEST_MISSING and ages.max() > 2 * longest_pause else -math.inf
