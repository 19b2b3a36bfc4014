"""What the next piece of advice would still have gained, after each moment of the log."""

from collections.abc import Sequence

import numpy as np

from app.arrays import Bools, Floats
from app.prediction.calibration import DEFAULT_COVERAGE
from app.recommendations.choice import Gains
from app.recommendations.effects import factors
from app.recommendations.fit.decisions import Decisions
from app.recommendations.fit.effects import Effect
from app.recommendations.fit.network import FOLDS, ROWS_AT_ONCE
from app.recommendations.practice import Practice

FARTHEST = 30
"""In events."""


def later_gains(
    decisions: Decisions,
    practice: Practice,
    priced: Sequence[tuple[Effect, float]],
    possible: Bools,
    least: float,
) -> Floats:
    """`priced` holds each effect, with what a unit of its result is worth.

    A gain is measured against usual practice, which the log follows. So the first can simply be added to the
    case's worth, which gives its worth had that advice been taken.
    """
    advised = np.zeros(len(decisions.step))
    choices = np.flatnonzero(possible.any(axis=1))
    for rows in np.array_split(choices, 1 + len(choices) // ROWS_AT_ONCE):
        own, features = practice.at(rows), decisions.features.numpy()[rows]
        effects = [
            price * each.terms.gains(factors(features, each.results[None, rows].repeat(FOLDS, 0), own), own)
            for each, price in priced
        ]
        gains = Gains.of(np.sum(effects, axis=0), own.gains(own.menu.arm_costs), DEFAULT_COVERAGE)
        advised[rows] = (gains.mean * own.arises * (possible[rows] & gains.credible(least))).max(axis=1)
    later: Floats = np.zeros(len(advised))
    for _ in range(FARTHEST):
        later = decisions.after(np.where(advised > 0, advised, later))
    return later
