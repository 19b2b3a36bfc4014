"""Task file -> labelled cases -> fitted bundle with its quality."""

from pathlib import Path

from app.bundle.bundle import ROUTING, Bundle, load_bundle
from app.bundle.folder import require_writable, write_folder
from app.declare.decl import read_decl
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.training.labels import label_log, require_both_outcomes
from app.training.leakage import refuse_leaks
from app.training.names import refuse_misspelt
from app.training.progress import Progress, silent

FOREST_CASES = 10_000


def train(task: Task, out: Path, progress: Progress = silent, seed: int = 0) -> Bundle:
    require_writable(out)
    progress("Reading the log", 0)
    log = read_log(task.log, task.columns, known=task.outcome.activity)
    refuse_misspelt(task, log.activities)
    labelled = label_log(task, log)
    require_both_outcomes(task, labelled)
    refuse_leaks(task, labelled.cases)
    if task.actions.rules:  # A faulty rule is refused now, not after minutes of fitting.
        read_decl(task.actions.rules, log.activities)
    progress("Reading the log", 1)
    steps = list(log.sample(FOREST_CASES).traces())
    routing = {ROUTING: log.routing.model_dump_json().encode()}
    del log  # The fits need its memory.

    from app.training.fitting import fit_bundle  # A mistake above is reported without waiting for torch.

    files, quality = fit_bundle(task, labelled, steps, progress, seed)
    write_folder(out, task, quality, {**files, **routing})
    return load_bundle(out)
