"""Fit, conformalise and explain the processing-time forest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from app.arrays import Files, Floats
from app.bundle.bundle import Bundle
from app.bundle.fitter import Fitted, Fitter, Quality, TrainingData
from app.bundle.parts import Parts
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.prediction.calibration import DEFAULT_COVERAGE
from app.processing_time.columns import Column, encode
from app.processing_time.facts import StepReader
from app.processing_time.fit.attribution import global_attribution
from app.processing_time.fit.growing import grow_forest
from app.processing_time.fit.quality import processing_time_quality
from app.processing_time.fit.steps import TimedSteps, fit_columns, recoded
from app.processing_time.forest import Bins
from app.processing_time.forest_intervals import Band, ConformalForest
from app.processing_time.model import (
    COMPLETE_FOREST,
    DESCRIPTION,
    DESCRIPTION_JSON,
    SPARSE_FOREST,
    ForestDescription,
    ProcessingTime,
)
from app.processing_time.results import GlobalAttribution
from app.progress import Progress
from app.uncertainty.profiles import Profiles

TREES = 48
FOLDS, TREES_A_FOLD = 4, 12
LEAF_SIZES = (12, 4)
"""Large leaves even out noise. Small ones keep a rare, slow kind of step apart from the quick ones."""
CALIBRATION_STEPS = 3000
BACKGROUND_STEPS = 64
FEWEST_STEPS, FEWEST_TIMED_CASES = 30, 6


class ProcessingTimeFitter(Fitter):
    def fit_alongside(self, data: TrainingData) -> Fitted:
        quality = try_processing_time(data.task, data.earlier, data.later)
        return Fitted(fit_processing_time(data.task, data.traces), {"processing_time": quality})

    def evaluate(self, bundle: Bundle, cases: Sequence[Case], progress: Progress) -> Quality:
        model = bundle.find(ProcessingTime)
        return {"processing_time": (model and processing_time_quality(model, cases, cases)) or None}


def fit_processing_time(task: Task, traces: Iterable[Trace]) -> Files:
    """Empty where too few steps have a start and an end. A step needs no outcome, so open cases count too."""
    reader, steps = _read(task, traces)
    files = _fit(reader, steps)
    if model := Parts(task, files).find(ProcessingTime):
        description = replace(model.description, attribution=global_attribution(model, steps))
        files[DESCRIPTION] = DESCRIPTION_JSON.dump_json(description)
    return files


def try_processing_time(task: Task, earlier: Sequence[Case], later: Sequence[Case]) -> dict[str, Any] | None:
    """The quality, on the later cases, of a forest that learned from the earlier ones."""
    model = Parts(task, _fit(*_read(task, (case.trace for case in earlier)))).find(ProcessingTime)
    return (processing_time_quality(model, later, baseline_cases=earlier) if model else None) or None


def _read(task: Task, traces: Iterable[Trace]) -> tuple[StepReader, TimedSteps]:
    reader = StepReader(task.features.known_at_start, task.log.timezone)
    timed = (trace for trace in traces if any(event.start is not None for event in trace.events))
    return reader, TimedSteps.of(reader, sorted(timed, key=lambda trace: trace.events[0].timestamp or 0))


def _fit(reader: StepReader, steps: TimedSteps) -> dict[str, bytes]:
    if (
        len(steps.facts) < FEWEST_STEPS
        or len(set(steps.case)) < FEWEST_TIMED_CASES
        or not steps.seconds.any()
    ):
        return {}
    columns = fit_columns(reader.names, steps)
    complete, sparse = _conformal_forest(columns, steps), _conformal_forest(columns, steps.sparse())
    (typical,) = ConformalForest(complete).bands(encode(columns, steps.sample(1000).facts), DEFAULT_COVERAGE)
    background = encode(columns, steps.scrambled(BACKGROUND_STEPS)).tolist()
    unexplained = GlobalAttribution(DEFAULT_COVERAGE, ())
    description = ForestDescription(*reader, columns, Profiles.fit(typical.width), background, unexplained)
    return {
        DESCRIPTION: DESCRIPTION_JSON.dump_json(description),
        COMPLETE_FOREST: save(complete),
        SPARSE_FOREST: save(sparse),
    }


def _conformal_forest(columns: Sequence[Column], steps: TimedSteps) -> dict[str, NDArray[Any]]:
    bins = Bins.fit(steps.seconds)
    held_out, truth = _held_out(columns, steps, bins)

    def score(leaf_size: int) -> float:
        band = Band.central(bins, held_out[leaf_size], DEFAULT_COVERAGE)
        return float(band.interval_scores(truth, DEFAULT_COVERAGE).mean())

    leaf_size = min(LEAF_SIZES, key=score)
    return {
        **grow_forest(encode(columns, steps.facts), steps.seconds, bins, TREES, leaf_size)._asdict(),
        **bins._asdict(),
        "held_out": held_out[leaf_size].astype(np.float16),
        "truth": truth,
    }


def _held_out(columns: Sequence[Column], steps: TimedSteps, bins: Bins) -> tuple[dict[int, Floats], Floats]:
    """Distributions by leaf size, and the truth. A period is read by forests that saw none of its cases."""
    cases, rank = np.unique(steps.case, return_inverse=True)
    folds = rank * FOLDS // len(cases)
    held_out, truth = defaultdict(list), []
    for fold in range(FOLDS):
        seen = steps.take(np.flatnonzero(folds != fold))
        unseen = steps.take(np.flatnonzero(folds == fold)).sample(CALIBRATION_STEPS // FOLDS)
        own = recoded(columns, seen)
        rows, unseen_rows = encode(own, seen.facts), encode(own, unseen.facts)
        for size in LEAF_SIZES:
            forest = grow_forest(rows, seen.seconds, bins, TREES_A_FOLD, size)
            held_out[size].append(forest.distributions(unseen_rows))
        truth.append(unseen.seconds)
    return {size: np.concatenate(parts) for size, parts in held_out.items()}, np.concatenate(truth)
