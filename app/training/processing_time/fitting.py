"""Fit, conformalise and explain the processing-time forest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from app.arrays import Files
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.predictor.calibration import DEFAULT_COVERAGE
from app.predictor.processing_time.columns import Column, encode
from app.predictor.processing_time.facts import StepReader
from app.predictor.processing_time.model import (
    COMPLETE_FOREST,
    DESCRIPTION,
    DESCRIPTION_JSON,
    SPARSE_FOREST,
    Description,
    ProcessingTime,
)
from app.predictor.processing_time.results import GlobalAttribution
from app.training.processing_time.attribution import global_attribution
from app.training.processing_time.forest import grow_forest
from app.training.processing_time.quality import processing_time_quality
from app.training.processing_time.steps import Steps, fit_columns, recoded
from app.uncertainty.forest import Bins
from app.uncertainty.forest_intervals import ConformalForest
from app.uncertainty.profiles import Profiles

TREES = 48
FOLDS, TREES_A_FOLD = 4, 12
CALIBRATION_STEPS = 3000
BACKGROUND_STEPS = 64
FEWEST_STEPS, FEWEST_TIMED_CASES = 30, 6


def fit_processing_time(task: Task, traces: Iterable[Trace]) -> Files:
    """Empty where too few steps have a start and an end. A step needs no outcome, so open cases count too."""
    reader, steps = _read(task, traces)
    files = _fit(reader, steps)
    if model := ProcessingTime.from_files(files):
        description = replace(model.description, attribution=global_attribution(model, steps))
        files[DESCRIPTION] = DESCRIPTION_JSON.dump_json(description)
    return files


def try_processing_time(task: Task, earlier: Sequence[Case], later: Sequence[Case]) -> dict[str, Any] | None:
    """The quality, on the later cases, of a forest that learned from the earlier ones."""
    model = ProcessingTime.from_files(_fit(*_read(task, (case.trace for case in earlier))))
    return (processing_time_quality(model, later, baseline_cases=earlier) if model else None) or None


def _read(task: Task, traces: Iterable[Trace]) -> tuple[StepReader, Steps]:
    reader = StepReader(task.features.known_at_start, task.log.timezone)
    timed = (trace for trace in traces if any(event.start is not None for event in trace.events))
    return reader, Steps.of(reader, sorted(timed, key=lambda trace: trace.events[0].timestamp or 0))


def _fit(reader: StepReader, steps: Steps) -> dict[str, bytes]:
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
    description = Description(*reader, columns, Profiles.fit(typical.width), background, unexplained)
    return {
        DESCRIPTION: DESCRIPTION_JSON.dump_json(description),
        COMPLETE_FOREST: save(complete),
        SPARSE_FOREST: save(sparse),
    }


def _conformal_forest(columns: Sequence[Column], steps: Steps) -> dict[str, NDArray[Any]]:
    """Cross-conformal: each period's steps are scored by a forest that saw none of its cases."""
    bins = Bins.fit(steps.seconds)
    cases, rank = np.unique(steps.case, return_inverse=True)
    folds = rank * FOLDS // len(cases)
    held_out, truth = [], []
    for fold in range(FOLDS):
        seen = steps.take(np.flatnonzero(folds != fold))
        unseen = steps.take(np.flatnonzero(folds == fold)).sample(CALIBRATION_STEPS // FOLDS)
        own = recoded(columns, seen)
        forest = grow_forest(encode(own, seen.facts), seen.seconds, bins, TREES_A_FOLD)
        held_out.append(forest.distributions(encode(own, unseen.facts)))
        truth.append(unseen.seconds)
    return {
        **grow_forest(encode(columns, steps.facts), steps.seconds, bins, TREES)._asdict(),
        **bins._asdict(),
        "held_out": np.concatenate(held_out).astype(np.float16),
        "truth": np.concatenate(truth),
    }
