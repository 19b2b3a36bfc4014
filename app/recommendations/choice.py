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
SLIGHT = 0.25
"""The share of the least gain that is enough in a trade-off."""
LUCKY = 0.04
"""Waiting is not believed where it seems to take away more risk than this."""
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
        return cls(mean - costs, error * -NormalDist().inv_cdf((1 - coverage) / 2))

    @property
    def low(self) -> Floats:
        return self.mean - self.margin

    @property
    def high(self) -> Floats:
        return self.mean + self.margin


class Bar(NamedTuple):
    """What a gain must clear to be recommended."""

    least: float
    """The gain that is worth a mention."""
    trade_offs: Bools
    """[option]: whether it clearly helps some cases and clearly harms others, and leaves few in doubt."""

    def cleared_by(self, gains: Gains) -> Bools:
        """Most options do nothing for most cases, and one chance finding would reach many, so the interval
        must clear zero with room to spare. A trade-off is known to matter, and needs no such room.
        """
        credible = (gains.low > self.least / 2) & (gains.mean > self.least)
        return credible | self.trade_offs & (gains.low > 0) & (gains.mean > SLIGHT * self.least)


def without_lucky_waits(menu: Menu, possible: Bools, risk_change: Floats) -> Bools:
    """In a log, staff have also "waited" wherever the case moved first, as when a customer replies before
    the reminder. That looks like a fall in risk, which nobody can bring about by waiting.
    """
    is_wait = (np.arange(len(menu.options)) == WAITING) & bool(menu.controllable)
    return np.asarray(possible & ~(is_wait & (risk_change < -LUCKY)))


def choose(menu: Menu, gains: Gains, ahead: Gains, possible: Bools, clears: Bools, bar: Bar) -> Ints:
    """The option with the greatest gain that `clears` the bar, unless waiting is better.

    `ahead` also counts the next piece of advice that the case will get.
    """
    helpful = possible & clears
    best = np.where(helpful.any(axis=1), np.where(helpful, gains.mean, -np.inf).argmax(axis=1), NONE)
    if not menu.controllable:
        return best
    chosen = np.arange(len(best)), best
    lead = ahead.mean[:, WAITING] - ahead.mean[chosen]
    # Putting off what is known to help takes a clear lead, unless the step can as well do harm.
    clear_lead = np.maximum(CLEAR * (ahead.margin[:, WAITING] + ahead.margin[chosen]), bar.least)
    beats_best = lead > np.where(bar.trade_offs[best], 0, clear_lead)
    is_step = menu.compared_with[best].all(axis=1)
    better = np.where(best == NONE, bar.cleared_by(ahead)[:, WAITING], beats_best & is_step)
    return np.where(possible[:, WAITING] & better, WAITING, best)
