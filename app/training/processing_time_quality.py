"""How good the processing-time intervals are, and what drives their width."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from app.arrays import Floats
from app.eventlog.case import Case
from app.eventlog.trace import Value
from app.predictor.calibration import DEFAULT_COVERAGE
from app.predictor.processing_time import ProcessingTime
from app.predictor.processing_time_columns import Column
from app.predictor.processing_time_results import DependencePoint, FeatureEffect, GlobalAttribution
from app.predictor.processing_time_steps import ACTIVITY
from app.training.processing_time_steps import Steps
from app.uncertainty.forest_intervals import Band, interval_score

EXPLAINED_STEPS = 150
EVALUATIONS_EACH = 600
NOT_RECORDED, OTHER = "(not recorded)", "(other)"


def processing_time_quality(
    model: ProcessingTime, cases: Sequence[Case], baseline_cases: Sequence[Case] = ()
) -> dict[str, Any]:
    """On the cases' steps, beside each activity's own quantiles in `baseline_cases` if any are given."""
    steps = Steps.of(model.reader, cases)
    if not steps.facts:
        return {}
    quality = {"steps": len(steps.facts), **measures(conformal_band(model, steps), steps.seconds)}
    if baseline_cases:
        baseline = activity_band(Steps.of(model.reader, baseline_cases), steps)
        return {**quality, "baseline": measures(baseline, steps.seconds)}
    return quality


def conformal_band(model: ProcessingTime, steps: Steps) -> Band:
    estimates = model.estimates(steps.facts)
    return Band(*np.array([(e.conformal[0], e.point, e.conformal[1]) for e in estimates], dtype=float).T)


def activity_band(seen: Steps, steps: Steps) -> Band:
    """The baseline: the quantiles of each activity's earlier durations."""
    levels = [(1 - DEFAULT_COVERAGE) / 2, 0.5, (1 + DEFAULT_COVERAGE) / 2]
    durations = defaultdict(list)
    for facts, seconds in zip(seen.facts, seen.seconds, strict=True):
        durations[facts[ACTIVITY]].append(seconds)
    quantiles = {activity: np.quantile(seconds, levels) for activity, seconds in durations.items()}
    overall = np.quantile(seen.seconds, levels)
    return Band(*np.array([quantiles.get(facts[ACTIVITY], overall) for facts in steps.facts]).T)


def measures(band: Band, truth: Floats) -> dict[str, float]:
    return {
        "coverage": float(np.mean((band.low <= truth) & (truth <= band.high))),
        "width_seconds": float(band.width.mean()),
        "interval_score_seconds": interval_score(band.low, band.high, truth, DEFAULT_COVERAGE),
        "mae_seconds": float(np.abs(band.point - truth).mean()),
    }


def global_attribution(model: ProcessingTime, steps: Steps) -> GlobalAttribution:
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
