"""The factual: the part of a submitted trace that counterfactuals edit."""

from collections.abc import Container
from typing import NamedTuple

from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.prediction.answer import Answer
from app.units import MINUTE


class Factual(NamedTuple):
    trace: Trace
    answer: Answer
    """The model's, for this trace."""
    in_hindsight: bool
    """Whether the case has finished, and `trace` is the running case as it stood before its ending."""

    @property
    def running(self) -> bool:
        """Whether staff can still act on the case."""
        return not (self.trace.finished or self.in_hindsight)


def before_ending(task: Task, trace: Trace, give_aways: Container[str]) -> Trace:
    """A finished case as it stood, still running, before it ended, so that an ending cannot be the remedy.

    Where only a label tells how a case ended, no event is its ending, and only the label is left off.
    """
    if not trace.finished:
        return trace
    if task.outcome.label_column:
        trace = task.outcome.before(trace)
        if not task.log.finished_when:
            return trace
    length = _ending(task, trace)
    ending = trace.events[length : length + 1]
    # "Offer declined" just before "Application declined" is a part of the same ending.
    while length and (
        (last := trace.events[length - 1]).activity in give_aways or (ending and _together(last, *ending))
    ):
        length -= 1
    return trace.prefix(length)


def _together(event: Event, later: Event) -> bool:
    """Whether one act wrote both. Times in whole minutes or days cannot tell."""
    if event.timestamp is None or later.timestamp is None:
        return False
    return later.timestamp - event.timestamp < 1 and later.timestamp % MINUTE != 0


def _ending(task: Task, trace: Trace) -> int:
    """The position of the event that settled the outcome, or else of the one that finished the case."""
    still_open = max(task.outcome.open_lengths(trace), default=0)
    finish = trace.first(task.log.finished_when)
    return still_open if finish is None or still_open < len(trace.events) else finish
