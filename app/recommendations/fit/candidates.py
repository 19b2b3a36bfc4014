"""The factors that each arm's terms may hold, and how much each must explain to be chosen."""

import math
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.recommendations.effects import ONE, Layout
from app.recommendations.features import SHARED
from app.recommendations.fit.decisions import Columns
from app.recommendations.menu import Menu

GUESS_COUNTS_AS = 30
"""So many factors: a guess is seldom 0 where an action does nothing, so a plain feature is preferred."""


class Candidates(NamedTuple):
    factors: Ints
    hurdles: Floats
    """The squared t-value that each must reach."""


def candidates_by_arm(menu: Menu, layout: Layout, columns: Columns) -> dict[int, Candidates]:
    """The luckiest of n useless factors reaches about 2 ln n, so a kind with few has a low hurdle."""
    arms = {
        index: arm.activity
        for index, arm in enumerate(menu.arms)
        if arm.value is not None or arm.activity in menu.controllable
    }
    about = np.array([None if each == SHARED else menu.controllable[each] for each in columns.about])
    shared = layout.feature(np.flatnonzero(columns.about == SHARED))
    candidates = {}
    for index, activity in arms.items():
        own = layout.feature(np.flatnonzero(about == activity))
        kinds = [
            ([ONE, layout.expected], 3 * len(arms)),
            ([layout.guess(index)], GUESS_COUNTS_AS * len(arms)),
            (list(own), len(own)),
            ([*shared, *layout.opposite(shared)], 2 * len(shared) * len(arms)),
        ]
        hurdles = {factor: 2 * math.log(count) for factors, count in kinds for factor in factors}
        candidates[index] = Candidates(np.array(list(hurdles)), np.array(list(hurdles.values())))
    return candidates
