"""Actions that the rest of the task rules out."""

import pytest
from pydantic import ValidationError

from app.errors import CannotTrain
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.labels.checks import checked_cases

TASK = {"name": "loans", "log": {"path": "log.csv"}, "outcome": {"activity": "Declined"}}


@pytest.mark.parametrize(
    ("column", "sections", "cause"),
    [
        ("resource", {"log": {"path": "log.csv", "resource": ""}}, "log.resource"),
        ("impact", {"outcome": {"longer_than": {"High": "PT8H"}, "by": "impact"}}, "deadline"),
        ("Due", {"outcome": {"due": "Due"}}, "deadline"),
    ],
)
def test_staff_cannot_choose(column, sections, cause):
    with pytest.raises(ValidationError, match=cause):
        Task.model_validate(TASK | sections | {"actions": {"choose": {"Assess": column}}})


@pytest.mark.parametrize("actions", [{"controllable": ["Declined"]}, {"choose": {"Declined": "resource"}}])
def test_the_undesired_step_as_an_action_loads_but_does_not_train(tmp_path, actions):
    (path := tmp_path / "log.csv").write_text("case,activity\n1,Assess\n1,Declined\n2,Assess\n")
    task = Task.model_validate(TASK | {"actions": actions}).with_paths(path, None)
    with pytest.raises(CannotTrain, match="'Declined' is the undesired outcome"):
        checked_cases(task, read_log(task.log, task.columns))
