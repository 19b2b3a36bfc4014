"""What held-out cases and feedback have shown about the committee's outputs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import safetensors.numpy

from app.arrays import Floats, Ints
from app.prediction.forecast import Forecast
from app.prediction.patterns import ATTRIBUTES, BANDS, PATTERNS
from app.uncertainty.conformal import ScoreSets, conformal_quantile
from app.uncertainty.profiles import Profiles

DEFAULT_COVERAGE = 0.9
EVEN_ODDS = 0.5
"""The threshold is the base rate, so that both outcomes weigh the same, but never more than this."""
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
    drift_errors: float
    """By how many standard errors an outcome's latest cases must be harder to set its cutoff."""
    settled: Mapping[int, Floats] = field(default_factory=dict)
    """Scores from feedback on cohorts old enough to be complete."""
    young: Mapping[int, Floats] = field(default_factory=dict)
    """Scores from younger cohorts. Short cases report first, so these may widen but never narrow."""
    shift: float = 0.0
    """What feedback has added to Platt's intercepts."""

    def adapted(self, state: Mapping[str, Any]) -> Self:
        """With the feedback that `adaptation.adapt` has summed up."""
        settled, young = (
            {int(pool): np.array(scores) for pool, scores in state.get(cohort, {}).items()}
            for cohort in ("settled", "young")
        )
        shift, threshold = state.get("shift", 0.0), state.get("threshold", self.threshold)
        platt = self.platt + np.array([0, shift])
        adapted = replace(self, threshold=threshold, platt=platt, settled=settled, young=young, shift=shift)
        _ = adapted._usual_cutoffs  # Now, so that no request waits for them.
        return adapted

    def log_odds(self, logits: Floats, pattern: Ints) -> Floats:
        """Platt scaling; the last axis of `logits` runs over the moments."""
        slope, intercept = self.platt[pattern].T
        return np.asarray(slope * logits + intercept)

    def probability(self, logits: Floats, pattern: Ints) -> Floats:
        return logistic(self.log_odds(logits, pattern))

    def cutoffs(self, forecast: Forecast, group: int | Ints, coverage: float | Floats) -> Floats:
        """The greatest score that is let in at each moment.

        No pool is calibrated on only some of the usual attributes. Such a trace takes the wider of the two
        cutoffs, with and without attributes, at 95% where 90% was asked; at 90% that still fell short.
        """
        where = forecast.pattern, forecast.band, group
        is_usual = not np.count_nonzero(coverage != DEFAULT_COVERAGE)
        own: Floats = self._usual_cutoffs[where] if is_usual else self.cutoffs_of(self.pools[where], coverage)
        if not np.count_nonzero(forecast.partial):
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
    def _usual_cutoffs(self) -> Floats:
        return self.cutoffs_of(self.pools, DEFAULT_COVERAGE)

    @cached_property
    def _score_sets(self) -> tuple[ScoreSets, Ints]:
        """The windows of all pools, and where each pool's begin. Those without scores share the first."""
        first, windows = np.zeros(PATTERNS * BANDS * len(CoverageGroup), int), self._windows(pool=-1)
        for pool in {*self.scores, *self.settled}:
            first[pool] = len(windows)
            windows += self._windows(pool)
        return ScoreSets(windows), first

    def _windows(self, pool: int) -> list[Floats]:
        """All of a pool's scores, then its latest ones and its young ones, where those show drift."""
        scores = self.scores.get(pool, NO_SCORES)
        if pool in self.settled:
            scores = np.concatenate([scores, self.settled[pool]])[-WINDOW:]
        latest = (scores[round(len(scores) * (1 - share)) :] for share in LATEST_SHARES)
        recent = (*latest, self.young.get(pool, NO_SCORES))
        errors = -math.inf if pool % len(CoverageGroup) == CoverageGroup.REMAINING else self.drift_errors
        return [scores, *(part if _is_harder(part, scores, errors) else NO_SCORES for part in recent)]

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                "threshold": np.array([self.threshold]),
                "drift_errors": np.array([self.drift_errors]),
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
        # Bundles from before 0.4.0 asked for no evidence of drift, and their answers must stay.
        errors = arrays["drift_errors"].item() if "drift_errors" in arrays else -math.inf
        threshold = arrays["threshold"].item()
        return cls(threshold, arrays["platt"], arrays["groups"], scores, outcome, time, errors)


def _is_harder(recent: Floats, scores: Floats, errors: float) -> bool:
    """Whether the usual cutoff of `scores` misses more of the recent ones than chance explains.

    Of several windows one is always harder by luck, and to follow it would cover more than was asked.
    """
    if len(recent) < FEWEST_LATEST:
        return False
    covered = np.mean(recent <= conformal_quantile(scores, DEFAULT_COVERAGE))
    error = math.sqrt(DEFAULT_COVERAGE * (1 - DEFAULT_COVERAGE) / len(recent))
    return bool(covered < DEFAULT_COVERAGE - errors * error)


def logistic(log_odds: Floats) -> Floats:
    """By way of tanh, which cannot overflow."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def label_score(logit: Any, undesired: Any) -> Any:
    """How strange a label is, given the logit. Scalars or arrays."""
    return logit * (1 - 2 * undesired)
