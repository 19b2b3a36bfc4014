"""Split conformal prediction on plain arrays."""

from collections.abc import Sequence

import numpy as np

from app.arrays import Floats, Ints


class ScoreSets:
    """Several sets of nonconformity scores, from which each row of a batch takes a quantile of its own."""

    def __init__(self, sets: Sequence[Floats]) -> None:
        # Each ends in infinity, which is its quantile where it holds too few scores.
        self._scores = np.concatenate([np.append(np.sort(scores), [np.inf]) for scores in sets])
        self._size = np.array([len(scores) + 1 for scores in sets])
        self._first = self._size.cumsum() - self._size

    def quantile(self, which: int | Ints, coverage: float | Floats) -> Floats:
        """The score that a new case stays within with probability `coverage`."""
        # Rounding keeps 20 * 0.95 from landing a hair above 19.
        rank = np.maximum(np.ceil(np.round(self._size[which] * coverage, 9)), 1).astype(int)
        return np.asarray(self._scores[self._first[which] + rank - 1])


def conformal_quantile(scores: Floats, coverage: float) -> float:
    return float(ScoreSets([scores]).quantile(0, coverage))


def stretch_scores(low: Floats, point: Floats, high: Floats, truth: Floats) -> Floats:
    """By what factor each interval must be stretched around its point to reach the truth."""
    return np.asarray(np.maximum((point - truth) / (point - low), (truth - point) / (high - point)))


def stretched(low: Floats, point: Floats, high: Floats, factor: Floats) -> tuple[Floats, Floats]:
    """Stretching, unlike adding a correction, cannot make the bounds cross."""
    return point - factor * (point - low), point + factor * (high - point)
