"""Which option to recommend, if any."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.recommendations.menu import Menu

UNEXPLAINED = 0.2
"""Cases differ in more ways than the terms hold: by about this share of an effect."""
CLEAR = 0.4
"""The share of the intervals' margins by which waiting must lead."""
NONE, WAITING = -1, 0


class Gains(NamedTuple):
    """Each is [moment, option]."""

    mean: Floats
    margin: Floats

    @classmethod
    def of(cls, effects: Floats, costs: Floats, coverage: float) -> Gains:
        """From each resample's effects, and what the options cost beyond usual practice."""
        mean = effects.mean(axis=0)
        error = np.hypot(effects.std(axis=0), UNEXPLAINED * mean)
        return cls(mean - costs, error * NormalDist().inv_cdf((1 + coverage) / 2))

    def credible(self, least: float) -> Bools:
        """The interval must clear zero with room to spare: one chance finding would reach many cases."""
        return (self.mean - self.margin > least / 2) & (self.mean > least)


def choose(menu: Menu, gains: Gains, ahead: Gains, possible: Bools, least: float) -> Ints:
    """The option with the greatest credible gain, unless waiting is clearly better.

    `ahead` also counts the next piece of advice that the case will get. `least` is the gain worth a mention.
    """
    credible = possible & gains.credible(least)
    best = np.where(credible.any(axis=1), np.where(credible, gains.mean, -np.inf).argmax(axis=1), NONE)
    if not menu.controllable:
        return best
    chosen = np.arange(len(best)), best
    lead = ahead.mean[:, WAITING] - ahead.mean[chosen]
    # Putting off what is known to help takes a clear lead.
    beats_best = lead > np.maximum(CLEAR * (ahead.margin[:, WAITING] + ahead.margin[chosen]), least)
    is_step = menu.compared_with[best].all(axis=1)
    better = np.where(best == NONE, ahead.credible(least)[:, WAITING], beats_best & is_step)
    return np.where(possible[:, WAITING] & better, WAITING, best)
