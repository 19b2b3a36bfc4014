"""The advice that the log's own cases would have got: its trade-offs, and what it would have gained."""

from collections.abc import Mapping

import numpy as np

from app.arrays import Bools, Floats
from app.prediction.calibration import DEFAULT_COVERAGE
from app.recommendations.choice import WAITING, Bar, Gains, without_lucky_waits
from app.recommendations.effects import factors
from app.recommendations.estimates import MONEY, RISK
from app.recommendations.fit.decisions import Decisions
from app.recommendations.fit.effects import Effect
from app.recommendations.fit.network import FOLDS, ROWS_AT_ONCE
from app.recommendations.practice import Practice

EACH_SIDE, BOTH_SIDES = 0.1, 0.5
"""The shares of its moments at which a trade-off's gain is clearly above or below zero."""
FARTHEST = 30
"""In events."""


class Hindsight:
    def __init__(
        self,
        decisions: Decisions,
        practice: Practice,
        effects: Mapping[str, Effect],
        stake: float,
        possible: Bools,
    ) -> None:
        self._decisions, self._practice, self._possible = decisions, practice, possible.copy()
        self._gains = Gains(np.zeros(possible.shape), np.zeros(possible.shape))
        choices = np.flatnonzero(possible.any(axis=1))
        for rows in np.array_split(choices, 1 + len(choices) // ROWS_AT_ONCE):
            own, features = practice.at(rows), decisions.features.numpy()[rows]
            change = {
                name: each.terms.gains(factors(features, each.results[None, rows].repeat(FOLDS, 0), own), own)
                for name, each in effects.items()
            }
            worth, costs = change.get(MONEY, 0) - stake * change[RISK], own.gains(own.menu.arm_costs)
            self._gains.mean[rows], self._gains.margin[rows] = Gains.of(worth, costs, DEFAULT_COVERAGE)
            self._possible[rows] = without_lucky_waits(own.menu, possible[rows], change[RISK].mean(axis=0))

    def trade_offs(self, least: float) -> Bools:
        """Waiting is one if any step is, since it is that step's other side."""
        menu, moments = self._practice.menu, np.maximum(self._possible.sum(axis=0), 1)
        helps, harms = (
            (clear & self._possible).sum(axis=0) / moments
            for clear in (self._gains.low > least / 2, self._gains.high < -least / 2)
        )
        found: Bools = (np.minimum(helps, harms) >= EACH_SIDE) & (helps + harms > BOTH_SIDES)
        if menu.controllable:
            found[WAITING] = found[menu.compared_with.all(axis=1)].any()
        return found

    def later_gains(self, bar: Bar) -> Floats:
        """What the next piece of advice would still have gained, after each moment.

        A gain is measured against usual practice, which the log follows, so it adds to the case's worth.
        Its effects are fitted apart from the worth's: they are then free of the outcome's noise, and an
        error that a step's gain has both now and later cancels out.
        """
        helpful = self._possible & bar.cleared_by(self._gains)
        advised = (self._gains.mean * self._practice.arises * helpful).max(axis=1)
        later: Floats = np.zeros(len(advised))
        for _ in range(FARTHEST):
            later = self._decisions.after(np.where(advised > 0, advised, later))
        return later
