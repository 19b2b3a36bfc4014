"""What held-out cases and feedback have shown about the committee's outputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import safetensors.numpy

from app.arrays import Floats, Ints
from app.predictor.forecast import Forecast
from app.predictor.views import ATTRIBUTES, BANDS, VIEWS
from app.uncertainty.conformal import conformal_quantile
from app.uncertainty.profiles import Profiles

DEFAULT_COVERAGE = 0.9
WINDOW = 500
"""How many of a group's latest scores count, once feedback has settled."""
LATEST_SHARES = (1 / 3, 1 / 20)
FEWEST_LATEST = 40


class Promise(IntEnum):
    """Coverage is promised for each of these."""

    DESIRED = 0
    UNDESIRED = 1
    REMAINING = 2


@dataclass(frozen=True, eq=False)
class Calibration:
    threshold: float
    platt: Floats
    """[view, (slope, intercept)]"""
    groups: Ints
    """[view, band, promise] -> its group; thin bands share one."""
    scores: Mapping[int, Floats]
    """Each group's nonconformity scores, one to a case, oldest first."""
    outcome_profiles: Profiles
    time_profiles: Profiles
    settled: Mapping[int, Floats] = field(default_factory=dict)
    """Scores from feedback on cohorts old enough to be complete."""
    young: Mapping[int, Floats] = field(default_factory=dict)
    """Scores from younger cohorts. Short cases report first, so these may widen but never narrow."""

    def probability(self, logits: Floats, view: Ints) -> Floats:
        """Platt scaling; the last axis of `logits` runs over the moments."""
        slope, intercept = self.platt[view].T
        return np.asarray((1 + np.tanh((slope * logits + intercept) / 2)) / 2)

    def cutoffs(self, forecast: Forecast, promise: int | Ints, coverage: float) -> Floats:
        """The greatest score that is let in at each moment.

        No group is calibrated on only some of the usual attributes. There the wider of the cutoffs with and
        without them holds, for half the misses: at the coverage itself, that still fell short.
        """
        own = self.tables(coverage)[forecast.view, forecast.band, promise]
        if not forecast.partial.any():
            return np.asarray(own)
        views = np.array([forecast.view, forecast.view & ~ATTRIBUTES])
        wider = self.tables((1 + coverage) / 2)[views, forecast.band, promise].max(axis=0)
        return np.asarray(np.where(forecast.partial, np.maximum(own, wider), own))

    @cached_property
    def tables(self) -> Callable[[float], Floats]:
        """coverage -> the cutoffs, by [view, band, promise]."""
        return lru_cache(maxsize=32)(self._table)

    def _table(self, coverage: float) -> Floats:
        by_group = np.full(VIEWS * BANDS * len(Promise), np.inf)
        for group in {*self.scores, *self.settled}:
            by_group[group] = self._cutoff(group, coverage)
        return by_group[self.groups]

    def _cutoff(self, group: int, coverage: float) -> float:
        scores = self.scores.get(group, np.empty(0))
        if group in self.settled:
            scores = np.concatenate([scores, self.settled[group]])[-WINDOW:]
        # Processes drift: where the latest cases were harder than the rest, they set the cutoff.
        latest = (scores[round(len(scores) * (1 - share)) :] for share in LATEST_SHARES)
        recent = (
            conformal_quantile(np.sort(part), coverage)
            for part in (*latest, self.young.get(group, np.empty(0)))
            if len(part) >= FEWEST_LATEST
        )
        return max([conformal_quantile(np.sort(scores), coverage), *filter(np.isfinite, recent)])

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                "threshold": np.array([self.threshold]),
                "platt": self.platt,
                "groups": self.groups,
                "profiles": np.array([self.outcome_profiles, self.time_profiles]),
                **{str(group): np.ascontiguousarray(scores) for group, scores in self.scores.items()},
            }
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> "Calibration":
        arrays = safetensors.numpy.load(content)
        scores = {int(name): scores for name, scores in arrays.items() if name.isdigit()}
        outcome, time = (Profiles(*cuts) for cuts in arrays["profiles"].tolist())
        return cls(arrays["threshold"].item(), arrays["platt"], arrays["groups"], scores, outcome, time)


def label_score(logit: Any, undesired: Any) -> Any:
    """How strange a label is, given the logit. Scalars or arrays."""
    return logit * (1 - 2 * undesired)
