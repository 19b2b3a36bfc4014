"""Conformalised quantile regression (Romano et al., 2019) on a forest's distributions, at any coverage."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.arrays import Floats
from app.processing_time.forest import Bins, Forest
from app.uncertainty.conformal import conformal_quantile

NARROWEST = 1.0  # In the target's unit: an interval of no width must still be able to grow.


class Band(NamedTuple):
    """For each row, the median and the bounds of an interval around it."""

    low: Floats
    point: Floats
    high: Floats

    @classmethod
    def central(cls, bins: Bins, distributions: Floats, coverage: float) -> Band:
        return cls(*bins.quantiles(distributions, [(1 - coverage) / 2, 0.5, (1 + coverage) / 2]).T)

    @property
    def width(self) -> Floats:
        return self.high - self.low

    def scores(self, truth: Floats) -> Floats:
        """How far outside the truth lies, in widths, so that one correction suits short and long steps."""
        return np.asarray(np.maximum(self.low - truth, truth - self.high) / np.maximum(self.width, NARROWEST))

    def interval_scores(self, truth: Floats, coverage: float) -> Floats:
        """Winkler's score: the width, plus a penalty for a miss. Lower is better."""
        missed_by = np.maximum(self.low - truth, 0) + np.maximum(truth - self.high, 0)
        return np.asarray(self.width + 2 / (1 - coverage) * missed_by)

    def corrected(self, correction: float) -> Band:
        """A negative correction narrows the band, but no bound passes the point, nor goes under zero."""
        margin = correction * np.maximum(self.width, NARROWEST)
        return Band(
            np.clip(self.low - margin, 0, self.point), self.point, np.maximum(self.high + margin, self.point)
        )


class ConformalForest:
    """Held-out distributions are kept whole, since the scores depend on the coverage that is asked."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._forest = Forest(*(arrays[name] for name in Forest._fields))
        self._bins = Bins(*(arrays[name] for name in Bins._fields))
        self._held_out, self._truth = arrays["held_out"].astype(np.float32), arrays["truth"]
        self.correction = lru_cache(maxsize=64)(self._correction)

    def bands(self, rows: Floats, *coverages: float) -> list[Band]:
        """The forest's own intervals, before any correction."""
        distributions = self._forest.distributions(rows)
        return [Band.central(self._bins, distributions, coverage) for coverage in coverages]

    def bounds(self, rows: Floats, coverage: float) -> Floats:
        """The function that SHAP explains: low, high and width for each row."""
        (band,) = self.bands(rows, coverage)
        return np.column_stack([band.low, band.high, band.width])

    def _correction(self, coverage: float) -> float:
        scores = Band.central(self._bins, self._held_out, coverage).scores(self._truth)
        return conformal_quantile(scores, coverage)
