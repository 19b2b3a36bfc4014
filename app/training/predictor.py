"""From labelled cases to the files of a calibrated predictor."""

from collections.abc import Sequence

from app.arrays import Files
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.networks.lstm import MEMBERS
from app.predictor.forecast import Forecaster
from app.training.calibration import calibrate
from app.training.committee import committee_files, fit_committee
from app.training.encoding import fit_encoding
from app.training.examples import Examples
from app.training.progress import Progress, silent
from app.training.split import by_start, folds_in_time


def fit_predictor(task: Task, cases: Sequence[Case], progress: Progress = silent, seed: int = 0) -> Files:
    cases = by_start(cases)
    encoding = fit_encoding(task, cases)
    examples = Examples(encoding, task.outcome, cases)
    folds = folds_in_time(cases, MEMBERS)
    committee = fit_committee(examples, folds, progress, seed)
    files = {"encoding.json": encoding.model_dump_json().encode(), **committee_files(committee, examples)}
    calibration = calibrate(Forecaster(files, task.outcome), examples, folds, seed)
    return {**files, "calibration.safetensors": calibration.to_bytes()}
