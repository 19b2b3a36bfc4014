"""Task file -> labelled cases -> fitted bundle with its quality."""

from datetime import datetime
from pathlib import Path

from app.bundle.bundle import ROUTING, Bundle, load_bundle
from app.bundle.fingerprints import FINGERPRINTS, fingerprints
from app.bundle.fitter import TrainingData
from app.bundle.folder import require_writable, write_folder
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.labels.checks import checked_cases
from app.labels.split import split_by_time
from app.progress import Progress, silent
from app.training.verdict import with_verdict

SAMPLED_TRACES = 10_000


def train(
    task: Task, out: Path, progress: Progress = silent, seed: int = 0, until: datetime | None = None
) -> Bundle:
    require_writable(out)
    progress("Reading the log", 0)
    log = read_log(task.log, task.columns, known=task.outcome.activities, until=until)
    labelled = checked_cases(task, log)
    progress("Reading the log", 1)
    traces = list(log.sample(SAMPLED_TRACES).traces())
    routing = {ROUTING: log.routing.model_dump_json().encode()}
    del log  # The fits need its memory.

    from app.training.fitting import fit_all  # A mistake above is reported without waiting for torch.

    cases = labelled.cases
    earlier, later = split_by_time(cases)
    fitted = fit_all(TrainingData(task, cases, earlier, later, traces, seed), progress)
    report = with_verdict({"cases": labelled.account(len(later)), **fitted.quality})
    learned = {FINGERPRINTS: fingerprints(case.trace for case in cases)}
    write_folder(out, task, report, {**fitted.files, **routing, **learned})
    return load_bundle(out)
