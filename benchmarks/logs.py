"""The real logs, found through COUNTERFLOW_DATA."""

import os
import sys
from pathlib import Path

from app.eventlog.case import Case
from app.eventlog.reading import read_log
from app.eventlog.task import Task, read_task
from app.labels.labelling import label_cases

TASKS = ("sepsis", "production", "loans", "fines", "billing", "purchasing")


def data_folder() -> Path:
    return Path(os.environ.get("COUNTERFLOW_DATA") or sys.exit("Set COUNTERFLOW_DATA to the folder of logs."))


def labelled_task(name: str) -> tuple[Task, list[Case]]:
    task = read_task(data_folder() / "tasks" / f"{name}.toml")
    return task, labelled_cases(task)


def labelled_cases(task: Task) -> list[Case]:
    return label_cases(task, read_log(task.log, task.columns).traces()).cases
