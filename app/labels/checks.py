"""Everything for which training refuses a task before it fits. `inspect` asks the same."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from app.declare.columns import ACTIVITY_NAME, RESOURCE_NAMES
from app.declare.decl import read_decl
from app.declare.rule import Rule
from app.errors import CannotTrain
from app.eventlog.headers import plain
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
        rules = read_decl(task.actions.rules, log.activities)
        return labelled._replace(notes=[*labelled.notes, *_absent_attributes(rules, log)])
    return labelled


def _absent_attributes(rules: Iterable[Rule], log: EventLog) -> Iterator[str]:
    """No comparison with a missing value holds, so a misspelt name would change a rule unnoticed."""
    known = sorted({*map(plain, log.headers), *RESOURCE_NAMES})
    for name in sorted({name for rule in rules for name in rule.attributes} - {ACTIVITY_NAME}):
        if plain(name) not in known:
            hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, n=1))
            yield f"A condition in actions.rules reads {name!r}, which is no column of the log.{hint}"


def _refuse_undesired_action(task: Task) -> None:
    """Here and not in `Task`, since a bundle that was trained with one must still load."""
    undesired = task.outcome.activity if isinstance(task.outcome, ActivityOutcome) else ()
    if both := [name for name in task.actions.activities if name in undesired]:
        raise CannotTrain(
            f"actions: {both[0]!r} is the undesired outcome itself; take it out of controllable and choose"
        )
