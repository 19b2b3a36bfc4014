"""What drives the width of the intervals, over all steps."""

import numpy as np

from app.eventlog.trace import Value
from app.prediction.calibration import DEFAULT_COVERAGE
from app.processing_time.columns import Column
from app.processing_time.fit.steps import TimedSteps
from app.processing_time.model import ProcessingTime
from app.processing_time.results import DependencePoint, FeatureEffect, GlobalAttribution

EXPLAINED_STEPS = 150
EVALUATIONS_EACH = 600
"""Few, since the errors of single steps average out."""
NOT_RECORDED, OTHER = "(not recorded)", "(other)"


def global_attribution(model: ProcessingTime, steps: TimedSteps) -> GlobalAttribution:
    """Each feature's points are sorted on their own, so that no step can be pieced together from them."""
    sample = steps.sample(EXPLAINED_STEPS).facts
    profiles = [estimate.profile for estimate in model.estimates(sample)]
    contributions = np.array(
        [model.shap(facts, evaluations=EVALUATIONS_EACH).contributions for facts in sample]
    )
    effects = []
    for at, column in enumerate(model.columns):
        points = [
            DependencePoint(value, round(width, 2), profile)
            for facts, width, profile in zip(sample, contributions[:, at, 2].tolist(), profiles, strict=True)
            if (value := _shown(column, facts[at])) is not None
        ]
        points.sort(key=lambda point: (point.value, point.contribution))
        low, high, width = np.abs(contributions[:, at]).mean(axis=0).tolist()
        effects.append(FeatureEffect(column.name, low, high, width, tuple(points)))
    return GlobalAttribution(DEFAULT_COVERAGE, tuple(sorted(effects, key=lambda effect: -effect.width)))


def _shown(column: Column, value: Value | None) -> Value | None:
    if column.codes is None:
        return None if value is None else float(f"{float(value):.4g}")
    if value is None:
        return NOT_RECORDED
    return column.read(value) if column.read(value) in column.codes else OTHER
