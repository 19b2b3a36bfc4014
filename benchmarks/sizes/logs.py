"""The commands that take a log. The baseline is `inspect`, which does little but read it."""

import json
import subprocess
import sys

from app.demo.files import write_demo
from app.eventlog.task import read_task
from benchmarks.commands import timed
from benchmarks.logs import data_folder
from benchmarks.servers import CACHE, trained_once
from benchmarks.tables import markdown
from tests.servers import COUNTERFLOW

FOLDER = CACHE / "sizes"
LOGS = ("small", "demo", "sepsis", "permits", "loans", "fines")
PERMITS = """name = "permits"
log = {{ path = {path} }}
outcome = {{ longer_than = "P120D" }}
"""


def task_file(name):
    FOLDER.mkdir(parents=True, exist_ok=True)
    if name in ("small", "demo"):
        return write_demo(FOLDER / name, cases=200 if name == "small" else 2000, control_group=0.1)
    if name != "permits":
        return data_folder() / "tasks" / f"{name}.toml"
    path = FOLDER / "permits.toml"
    path.write_text(PERMITS.format(path=json.dumps(str(data_folder().resolve() / "logs/bpic2015_4.xes.gz"))))
    return path


def bundle_folder(name):
    return FOLDER / f"models-{name}" / name


def models(name):
    """A folder with this log's bundle alone, as the last run of `table` left it."""
    return trained_once(bundle_folder(name), lambda: task_file(name))


def table(names):
    header = "Log", "Cases", "Events", "Activities", "`inspect`", "`train`", "`evaluate`", "`score`"
    return markdown(header, map(_row, names))


def _row(name):
    task, bundle = task_file(name), bundle_folder(name)
    log = read_task(task).log.path
    found = json.loads(subprocess.check_output([COUNTERFLOW, "inspect", task, "--json"]))

    def cell(command, *arguments):
        run = timed(COUNTERFLOW, command, *arguments)
        print(f"{command} {name}: {run.cpu_seconds:.1f} s of CPU", file=sys.stderr)
        return f"{run.seconds:.1f} s, {run.gigabytes:.1f} GB"

    return (
        name,
        *(f"{found[count]:,}" for count in ("cases", "events", "activities")),
        cell("inspect", task),
        cell("train", task, "--out", bundle),
        cell("evaluate", bundle, log),
        cell("score", bundle, log, "--out", FOLDER / "scores.parquet"),
    )
