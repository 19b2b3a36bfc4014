"""Everything for which training refuses a task before it fits. `inspect` asks the same."""

from app.declare.decl import read_decl
from app.errors import CannotTrain
from app.eventlog.log import EventLog
from app.eventlog.outcomes.activity import ActivityOutcome
from app.eventlog.task import Task
from app.labels.labelling import Labelled, label_log, require_both_outcomes
from app.labels.leakage import refuse_leaks
from app.labels.names import refuse_misspelt


def checked_cases(task: Task, log: EventLog) -> Labelled:
    refuse_misspelt(task, log.activities)
    _refuse_undesired_action(task)
    labelled = label_log(task, log)
    require_both_outcomes(task, labelled)
    task.value.require_recorded(case.trace for case in labelled.cases)
    refuse_leaks(task, labelled.cases)
    if task.actions.rules:  # A faulty rule is refused now, not after minutes of fitting.
        read_decl(task.actions.rules, log.activities)
    return labelled


def _refuse_undesired_action(task: Task) -> None:
    """Here and not in `Task`, since a bundle that was trained with one must still load."""
    undesired = task.outcome.activity if isinstance(task.outcome, ActivityOutcome) else ()
    if both := [name for name in task.actions.activities if name in undesired]:
        raise CannotTrain(
            f"actions: {both[0]!r} is the undesired outcome itself; take it out of controllable and choose"
        )
