"""How many training cases stood where a case stands, and took each option or left it.

Moments are similar if they follow the same activity, and staff were about as likely to take the option.
Counting them checks the next-step model: if it gives a small chance to what never happens, nobody is found.
"""

from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.recommendations.practice import Practice

RAREST = 0.001
"""Below this propensity, the few cases that took an option are exceptions that nothing here explains."""
BANDS = np.arange(-7, 7.1, 0.5)
"""Of a propensity's log-odds."""
NEARBY_BANDS = 3
FEWEST_EACH_WAY = 5
LIKELY_STEP = 0.25
"""How a step is done is a choice only where the step itself is this likely to come next."""


def bands_of(propensity: Floats) -> Ints:
    return np.searchsorted(1 / (1 + np.exp(-BANDS)), propensity)


class Overlap(NamedTuple):
    """The first axis of each holds the cases that took the option, and then those that left it."""

    after_activity: Ints
    """[2, option, last activity]"""
    near_band: Ints
    """[2, option, band]"""

    def evidence(self, last_activity: Ints, practice: Practice) -> tuple[Ints, Bools]:
        """[moment, option]: how many similar cases took it, and whether they really had the choice."""
        option = np.arange(practice.propensity.shape[1])
        after = self.after_activity[:, option, last_activity[:, None]]
        near = self.near_band[:, option, bands_of(practice.propensity)]
        similar = np.minimum(after, near)
        is_open = (abs(practice.propensity - 0.5) <= 0.5 - RAREST) & (practice.arises >= LIKELY_STEP)
        return similar[0], (similar.min(axis=0) >= FEWEST_EACH_WAY) & is_open
