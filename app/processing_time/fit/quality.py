"""How good the processing-time intervals are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from app.arrays import Floats
from app.eventlog.case import Case
from app.prediction.calibration import DEFAULT_COVERAGE
from app.processing_time.facts import ACTIVITY
from app.processing_time.fit.steps import TimedSteps
from app.processing_time.forest_intervals import Band
from app.processing_time.model import ProcessingTime


def processing_time_quality(
    model: ProcessingTime, cases: Sequence[Case], baseline_cases: Sequence[Case] = ()
) -> dict[str, Any]:
    """On the cases' steps, beside each activity's own quantiles in `baseline_cases` if any are given."""
    steps = TimedSteps.of(model.reader, [case.trace for case in cases])
    if not steps.facts:
        return {}
    quality = {"steps": len(steps.facts), **measures(conformal_band(model, steps), steps.seconds)}
    if baseline_cases:
        baseline = activity_band(TimedSteps.of(model.reader, [case.trace for case in baseline_cases]), steps)
        return {**quality, "baseline": measures(baseline, steps.seconds)}
    return quality


def conformal_band(model: ProcessingTime, steps: TimedSteps) -> Band:
    estimates = model.estimates(steps.facts)
    return Band(*np.array([(e.conformal[0], e.point, e.conformal[1]) for e in estimates], dtype=float).T)


def activity_band(seen: TimedSteps, steps: TimedSteps) -> Band:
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
        "interval_score_seconds": float(band.interval_scores(truth, DEFAULT_COVERAGE).mean()),
        "mae_seconds": float(np.abs(band.point - truth).mean()),
    }
