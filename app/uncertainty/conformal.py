"""Split conformal prediction on plain arrays."""

import math

import numpy as np

from app.arrays import Floats


def conformal_quantile(sorted_scores: Floats, coverage: float) -> float:
    """The score that a new case stays within with probability `coverage`; infinite with too few scores."""
    # Rounding keeps 20 * 0.95 from landing a hair above 19.
    rank = max(math.ceil(round((len(sorted_scores) + 1) * coverage, 9)), 1)
    return float(sorted_scores[rank - 1]) if rank <= len(sorted_scores) else math.inf


def stretch_scores(low: Floats, point: Floats, high: Floats, truth: Floats) -> Floats:
    """By what factor each interval must be stretched around its point to reach the truth."""
    return np.asarray(np.maximum((point - truth) / (point - low), (truth - point) / (high - point)))


def stretched(low: Floats, point: Floats, high: Floats, factor: Floats) -> tuple[Floats, Floats]:
    """Stretching, unlike adding a correction, cannot make the bounds cross."""
    return point - factor * (point - low), point + factor * (high - point)
