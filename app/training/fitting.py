"""Fitting all the parts of a bundle, on two cores.

The predictor is fitted twice, side by side. One fit leaves the latest cases out and is measured on them. The
other, which is served, learns from every case, since the latest say most about those to come.
"""

from collections.abc import Sequence
from typing import Any

import loky
import torch

from app.arrays import Files
from app.bundle.bundle import EXAMPLES, EXAMPLES_JSON
from app.counterfactuals.explainer import Explainer
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.predictor.predictor import Predictor
from app.predictor.processing_time.model import ProcessingTime
from app.training.baseline import BASELINE, BoostedBaseline
from app.training.counterfactuals import fit_explainer
from app.training.curves import fit_curves
from app.training.fingerprints import FINGERPRINTS, fingerprints
from app.training.labels import Labelled
from app.training.predictor import fit_predictor
from app.training.processing_time.fitting import fit_processing_time, try_processing_time
from app.training.progress import Progress
from app.training.quality import assess
from app.training.quality_verdict import with_verdict
from app.training.showcase import showcase
from app.training.split import split_by_time


def fit_bundle(
    task: Task, labelled: Labelled, steps: Sequence[Trace], progress: Progress, seed: int
) -> tuple[Files, dict[str, Any]]:
    cases = labelled.cases
    earlier, later = split_by_time(cases)
    torch.set_num_threads(1)
    other_core = loky.ProcessPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,))
    try:
        trial = other_core.submit(_trial, task, earlier, later, seed)
        forest = other_core.submit(fit_processing_time, task, steps)
        files = dict(fit_predictor(task, cases, progress, seed))
        predictor = Predictor.from_files(files, task)
        explainer_files, explainer_quality = fit_explainer(task, cases, predictor, progress)
        progress("Measuring on held-out cases", 0)
        baseline = BoostedBaseline.fit(predictor.encoding, task.outcome, cases)  # for `evaluate`
        quality = trial.result()
        files |= {**explainer_files, **forest.result(), BASELINE: baseline.model_dump_json().encode()}
    finally:
        other_core.shutdown(kill_workers=True)
    files[FINGERPRINTS] = fingerprints(cases)
    files |= fit_curves(task, cases, predictor, ProcessingTime.from_files(files))
    explainer = Explainer(files, task, predictor)
    files[EXAMPLES] = EXAMPLES_JSON.dump_json(showcase(predictor, explainer, cases))
    progress("Measuring on held-out cases", 1)
    return files, {"cases": labelled.account(len(later)), **quality, "counterfactuals": explainer_quality}


def _trial(task: Task, earlier: Sequence[Case], later: Sequence[Case], seed: int) -> dict[str, Any]:
    """Learn from the earlier cases and measure on the later ones."""
    predictor = Predictor.from_files(fit_predictor(task, earlier, seed=seed), task)
    baseline = BoostedBaseline.fit(predictor.encoding, task.outcome, earlier)
    steps = try_processing_time(task, earlier, later)
    return with_verdict({**assess(predictor, baseline, later), "processing_time": steps})
