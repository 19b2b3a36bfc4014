"""A misspelt activity in a task would mislabel cases without a sign."""

from collections.abc import Collection
from difflib import get_close_matches

from app.errors import CannotTrain
from app.eventlog.task import Task


def absent_names(task: Task, logged: Collection[str]) -> list[str]:
    named = dict.fromkeys((*task.outcome.activities, *task.log.finished_when, *task.actions.activities))
    return [f"The task names {name!r}, which never occurs." for name in named if name not in logged]


def refuse_misspelt(task: Task, logged: Collection[str]) -> None:
    """A name that is absent may just be rare, but not if the log has an unlisted one much like it."""
    keys = {f"outcome.{key}": names for key, (names, _) in task.outcome.named.items()}
    keys["log.finished_when"] = task.log.finished_when
    for key, names in keys.items():
        unlisted = {name.casefold(): name for name in sorted(logged) if name not in names}
        for name in names:
            if name not in logged and (like := get_close_matches(name.casefold(), unlisted, 1, cutoff=0.75)):
                raise CannotTrain(
                    f"{key}: {name!r} never occurs. Write {unlisted[like[0]]!r}, or leave it out."
                )
