"""Task file -> labelled cases -> fitted bundle with its quality."""

from pathlib import Path

from app.bundle.bundle import ROUTING, Bundle, load_bundle
from app.bundle.fitter import TrainingData
from app.bundle.folder import require_writable, write_folder
from app.declare.decl import read_decl
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.labels.labelling import label_log, require_both_outcomes
from app.labels.leakage import refuse_leaks
from app.labels.names import refuse_misspelt
from app.labels.split import split_by_time
from app.progress import Progress, silent
from app.training.fingerprints import FINGERPRINTS, fingerprints
from app.training.verdict import with_verdict

SAMPLED_TRACES = 10_000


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
    traces = list(log.sample(SAMPLED_TRACES).traces())
    routing = {ROUTING: log.routing.model_dump_json().encode()}
    del log  # The fits need its memory.

    from app.training.fitting import fit_all  # A mistake above is reported without waiting for torch.

    cases = labelled.cases
    earlier, later = split_by_time(cases)
    fitted = fit_all(TrainingData(task, cases, earlier, later, traces, seed), progress)
    report = with_verdict({"cases": labelled.account(len(later)), **fitted.quality})
    write_folder(out, task, report, {**fitted.files, **routing, FINGERPRINTS: fingerprints(cases)})
    return load_bundle(out)
