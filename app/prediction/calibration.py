"""What held-out cases and feedback have shown about the committee's outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import safetensors.numpy

from app.arrays import Floats, Ints
from app.prediction.forecast import Forecast
from app.prediction.patterns import ATTRIBUTES, BANDS, PATTERNS
from app.uncertainty.conformal import ScoreSets
from app.uncertainty.profiles import Profiles

DEFAULT_COVERAGE = 0.9
WINDOW = 500
"""How many of a pool's latest scores count, once feedback has settled."""
LATEST_SHARES = (1 / 3, 1 / 20)
FEWEST_LATEST = 40
NO_SCORES = np.empty(0)


class CoverageGroup(IntEnum):
    """Coverage is promised for each of these."""

    DESIRED = 0
    UNDESIRED = 1
    REMAINING = 2


@dataclass(frozen=True, eq=False)
class Calibration:
    threshold: float
    platt: Floats
    """[pattern, (slope, intercept)]"""
    pools: Ints
    """[pattern, band, group] -> its pool; thin bands share one."""
    scores: Mapping[int, Floats]
    """Each pool's nonconformity scores, one to a case, oldest first."""
    outcome_profiles: Profiles
    time_profiles: Profiles
    settled: Mapping[int, Floats] = field(default_factory=dict)
    """Scores from feedback on cohorts old enough to be complete."""
    young: Mapping[int, Floats] = field(default_factory=dict)
    """Scores from younger cohorts. Short cases report first, so these may widen but never narrow."""

    def probability(self, logits: Floats, pattern: Ints) -> Floats:
        """Platt scaling; the last axis of `logits` runs over the moments."""
        slope, intercept = self.platt[pattern].T
        return np.asarray((1 + np.tanh((slope * logits + intercept) / 2)) / 2)

    def cutoffs(self, forecast: Forecast, group: int | Ints, coverage: float | Floats) -> Floats:
        """The greatest score that is let in at each moment.

        No pool is calibrated on only some of the usual attributes. Such a trace takes the wider of the two
        cutoffs, with and without attributes, at 95% where 90% was asked; at 90% that still fell short.
        """
        own = self.cutoffs_of(self.pools[forecast.pattern, forecast.band, group], coverage)
        if not forecast.partial.any():
            return own
        patterns = np.array([forecast.pattern, forecast.pattern & ~ATTRIBUTES])
        wider = self.cutoffs_of(self.pools[patterns, forecast.band, group], (1 + coverage) / 2).max(axis=0)
        return np.asarray(np.where(forecast.partial, np.maximum(own, wider), own))

    def cutoffs_of(self, pools: Ints, coverage: float | Floats) -> Floats:
        """Processes drift: where a pool's latest cases were harder than the rest, they set its cutoff."""
        sets, first = self._score_sets
        quantiles = sets.quantile(np.add.outer(np.arange(len(LATEST_SHARES) + 2), first[pools]), coverage)
        whole, recent = quantiles[0], quantiles[1:]
        return np.asarray(np.maximum(whole, recent.max(axis=0, initial=-np.inf, where=recent < np.inf)))

    @cached_property
    def _score_sets(self) -> tuple[ScoreSets, Ints]:
        """The windows of all pools, and where each pool's begin. Those without scores share the first."""
        first, windows = np.zeros(PATTERNS * BANDS * len(CoverageGroup), int), self._windows(pool=-1)
        for pool in {*self.scores, *self.settled}:
            first[pool] = len(windows)
            windows += self._windows(pool)
        return ScoreSets(windows), first

    def _windows(self, pool: int) -> list[Floats]:
        """All of a pool's scores, then its latest ones and its young ones, where those are enough."""
        scores = self.scores.get(pool, NO_SCORES)
        if pool in self.settled:
            scores = np.concatenate([scores, self.settled[pool]])[-WINDOW:]
        latest = (scores[round(len(scores) * (1 - share)) :] for share in LATEST_SHARES)
        recent = (*latest, self.young.get(pool, NO_SCORES))
        return [scores, *(part if len(part) >= FEWEST_LATEST else NO_SCORES for part in recent)]

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                "threshold": np.array([self.threshold]),
                "platt": self.platt,
                "groups": self.pools,
                "profiles": np.array([self.outcome_profiles, self.time_profiles]),
                **{str(pool): np.ascontiguousarray(scores) for pool, scores in self.scores.items()},
            }
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Calibration:
        arrays = safetensors.numpy.load(content)
        scores = {int(name): scores for name, scores in arrays.items() if name.isdigit()}
        outcome, time = (Profiles(*cuts) for cuts in arrays["profiles"].tolist())
        return cls(arrays["threshold"].item(), arrays["platt"], arrays["groups"], scores, outcome, time)


def label_score(logit: Any, undesired: Any) -> Any:
    """How strange a label is, given the logit. Scalars or arrays."""
    return logit * (1 - 2 * undesired)
