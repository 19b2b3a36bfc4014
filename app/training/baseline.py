"""The simple rule that a model must beat: go by the last activity alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from app.predictor.calibration import DEFAULT_COVERAGE
from app.training.prefixes import Prefix
from app.uncertainty.conformal import conformal_quantile

DESCRIPTION = (
    "The baseline goes by the last activity alone: its share of undesired endings and its remaining times."
)
BASELINE = "baseline.json"
ANY = ""


class Usual(NamedTuple):
    probability: float
    low: float
    median: float
    high: float


class Baseline(BaseModel):
    after: dict[str, Usual]
    desired_up_to: float
    undesired_from: float

    @classmethod
    def fit(cls, prefixes: Sequence[Prefix]) -> "Baseline":
        groups = defaultdict(list, {ANY: list(prefixes)})
        for prefix in prefixes:
            groups[prefix.trace.events[-1].activity].append(prefix)
        after = {activity: _usual(group) for activity, group in groups.items()}
        probability = np.array([after[prefix.trace.events[-1].activity].probability for prefix in prefixes])
        undesired = np.array([prefix.undesired for prefix in prefixes], bool)
        return cls(
            after=after,
            desired_up_to=min(conformal_quantile(np.sort(probability[~undesired]), DEFAULT_COVERAGE), 1),
            undesired_from=-min(conformal_quantile(np.sort(-probability[undesired]), DEFAULT_COVERAGE), 0),
        )

    def predict(self, prefix: Prefix) -> Usual:
        return self.after.get(prefix.trace.events[-1].activity, self.after[ANY])


def _usual(prefixes: Sequence[Prefix]) -> Usual:
    tail = (1 - DEFAULT_COVERAGE) / 2
    times = np.quantile([prefix.remaining or 0 for prefix in prefixes] or [0], [tail, 0.5, 1 - tail])
    return Usual((sum(prefix.undesired for prefix in prefixes) + 1) / (len(prefixes) + 2), *times)
