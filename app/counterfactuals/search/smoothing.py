"""The nearest trace in which every step follows the last as in some training case: a shortest path."""

from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.counterfactuals.log_statistics import EDGE, OPEN
from app.counterfactuals.search.costs import CostModel
from app.counterfactuals.variant import Variant

LONGEST_BRIDGE = 2
"""New steps between two of the trace's own."""
NOT_ADDED = -1


class Layer(NamedTuple):
    before: Ints
    """For each activity that this layer added, the one that it follows."""
    own: int | None
    """The trace's event that it could keep."""


class Paths:
    """For each activity, the cheapest trace so far that ends with it."""

    def __init__(self, steps: Floats, unknown: int) -> None:
        self._steps, self._dearest, self._unknown = steps, steps.max(), unknown
        self._cost = np.full(len(steps), np.inf, np.float32)
        self._cost[EDGE] = 0
        self._layers: list[Layer] = []

    def extend(self, adding: Floats, skipping: float, own: int | None = None) -> None:
        """Each goes on with an activity, at its price in `adding`, or stays as it is."""
        hopeful = np.flatnonzero(self._cost <= self._cost.min() + self._dearest)
        ways = self._cost[hopeful, None] + self._steps[hopeful]
        longer, same = ways.min(axis=0) + adding, self._cost + skipping
        before = np.where(longer < same, hopeful[ways.argmin(axis=0)], NOT_ADDED)
        self._cost = np.minimum(longer, same)
        self._layers.append(Layer(before.astype(np.int16), own))

    def cheapest(self, end: int) -> Variant:
        path, last = [], int((self._cost + self._steps[:, end]).argmin())
        for before, own in reversed(self._layers):
            if before[last] != NOT_ADDED:
                # All unknown activities share one id, and only the trace's own can have been kept.
                path.append(own if last == self._unknown and own is not None else last)
                last = int(before[last])
        return tuple(reversed(path))


def smoothed(costs: CostModel) -> Variant:
    """The trace itself where time runs out."""
    space, rarity = costs.space, costs.rarity
    # Of equally near traces, the one whose steps are the most usual.
    paths = Paths(np.float32(costs.penalties.unseen) * (rarity == 1) + rarity / 100, space.known)
    nothing = np.full(len(rarity), np.inf, np.float32)
    new = nothing.copy()
    new[: space.known][space.controllable[: space.known]] = 1
    for position, own in enumerate((*space.variant, None)):
        if costs.budget.spent():
            return space.variant
        for _ in range(LONGEST_BRIDGE if position >= space.frozen else 0):
            paths.extend(new, skipping=0)
        if own is not None:
            editable = position >= space.frozen and space.controllable[own]
            taking = (new if editable else nothing).copy()
            taking[min(own, space.known)] = 0
            paths.extend(taking, skipping=1 if editable else np.inf, own=own)
    return paths.cheapest(EDGE if space.finished else OPEN)
