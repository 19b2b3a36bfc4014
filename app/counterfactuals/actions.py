"""Which activities a counterfactual may add, remove or move."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from app.declare.rule import quoted
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.prediction.answer import Notice


class Controllable(NamedTuple):
    activities: set[str]
    listed: bool
    """Whether the user named them. Otherwise they are assumed."""
    warnings: list[Notice]
    """About what was assumed or left out."""


def controllable(
    task: Task, trace: Trace, asked: Sequence[str] | None, known: Collection[str], give_aways: Collection[str]
) -> Controllable:
    everything = {*known, *trace.activities}
    # "Reach the good ending" is no advice.
    endings = {*task.outcome.endings, *task.log.finished_when}
    # Nor, unless it is asked for, is pausing a deadline's clock.
    assumed = everything - endings - {*task.outcome.activities}
    listed = task.actions.controllable if asked is None and not trace.finished else asked
    if listed is None and trace.finished:
        return Controllable(assumed, False, [])
    if listed is None:
        message = (
            "The task lists no controllable activities, so all were assumed to be, except those that "
            "finish a case, work its clock or give its outcome away. "
            "Set `controllable` in the request or the task."
        )
        return Controllable(assumed - {*give_aways}, False, [Notice("controllable_assumed", message)])
    left_out = {
        "unknown_controllable": ("the model has never seen", {*listed} - everything - endings),
        "controllable_restates_outcome": ("would only restate the outcome", {*listed} & endings),
    }
    warnings = [
        Notice(code, f"Controllable activities that {why} are not proposed: {_some(names)}.")
        for code, (why, names) in left_out.items()
        if names
    ]
    return Controllable({*listed} & everything - endings, True, warnings)


def _some(activities: Collection[str], most: int = 10) -> str:
    more = f" and {len(activities) - most} more" if len(activities) > most else ""
    return ", ".join(map(quoted, sorted(activities)[:most])) + more
