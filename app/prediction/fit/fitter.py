"""From labelled cases to a calibrated predictor, and its quality beside the baseline's."""

from collections.abc import Sequence

from app.arrays import Files
from app.bundle.bundle import Bundle
from app.bundle.fitter import Fitted, Fitter, Quality, TrainingData
from app.bundle.parts import Parts
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.labels.split import by_start, folds_in_time
from app.networks.lstm import MEMBERS
from app.prediction.fit.baseline import BASELINE, STORED_BASELINE, BoostedBaseline
from app.prediction.fit.calibration import calibrate
from app.prediction.fit.committee import committee_files, fit_committee
from app.prediction.fit.encoding import fit_encoding
from app.prediction.fit.examples import Examples
from app.prediction.fit.quality import assess
from app.prediction.forecast import Forecaster
from app.prediction.predictor import Predictor
from app.progress import Progress, silent


class PredictionFitter(Fitter):
    def fit(self, data: TrainingData, parts: Parts, progress: Progress) -> Fitted:
        files = fit_predictor(data.task, data.cases, progress, data.seed)
        encoding = Parts(data.task, files).part(Predictor).encoding
        baseline = BoostedBaseline.fit(encoding, data.task.outcome, data.cases)  # for `evaluate`
        return Fitted({**files, BASELINE: baseline.model_dump_json().encode()})

    def fit_alongside(self, data: TrainingData) -> Fitted:
        predictor = Parts(data.task, fit_predictor(data.task, data.earlier, seed=data.seed)).part(Predictor)
        baseline = BoostedBaseline.fit(predictor.encoding, data.task.outcome, data.earlier)
        return Fitted(quality=assess(predictor, baseline, data.later))

    def evaluate(self, bundle: Bundle, cases: Sequence[Case], progress: Progress) -> Quality:
        progress("Predicting", 0)
        quality = assess(bundle.part(Predictor), STORED_BASELINE.validate_json(bundle.files[BASELINE]), cases)
        progress("Predicting", 1)
        return quality


def fit_predictor(task: Task, cases: Sequence[Case], progress: Progress = silent, seed: int = 0) -> Files:
    cases = by_start(cases)
    encoding = fit_encoding(task, cases)
    examples = Examples(encoding, task.outcome, cases)
    folds = folds_in_time(cases, MEMBERS)
    committee = fit_committee(examples, folds, progress, seed)
    files = {"encoding.json": encoding.model_dump_json().encode(), **committee_files(committee, examples)}
    calibration = calibrate(Forecaster(files, task.outcome), examples, folds, seed)
    return {**files, "calibration.safetensors": calibration.to_bytes()}
