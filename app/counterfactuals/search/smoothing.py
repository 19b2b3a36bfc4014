"""The nearest trace in which every step follows the last as in some training case: a shortest path."""

from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.counterfactuals.alignment import Ids
from app.counterfactuals.experience import EDGE
from app.counterfactuals.search.appraisal import Appraiser

LONGEST_BRIDGE = 2
"""New steps between two of the trace's own."""


class Layer(NamedTuple):
    """For each activity, the cheapest trace so far that ends with it."""

    cost: Floats
    before: Ints
    added: Bools
    """Whether this layer put the activity there, after `before`."""


def smoothed(appraiser: Appraiser) -> Ids:
    """The trace itself where time runs out."""
    problem, size = appraiser.problem, len(appraiser.oddness)
    steps = appraiser.standards.unseen * (appraiser.oddness == 1).astype(np.float32)
    steps += appraiser.oddness / 100  # Of equally near traces, the one whose steps are the most usual.
    new = np.full(size, np.inf)
    new[: problem.known][problem.controllable[: problem.known]] = 1
    start = np.where(np.arange(size) == size + EDGE, 0, np.inf)
    layers = [Layer(start, np.zeros(size, int), np.zeros(size, bool))]
    for position, own in enumerate((*problem.ids, None)):
        if appraiser.deadline.passed():
            return problem.ids
        for _ in range(LONGEST_BRIDGE if position >= problem.frozen else 0):
            layers.append(_extended(layers[-1].cost, steps, adding=new, skipping=0))
        if own is not None:
            editable = position >= problem.frozen and problem.controllable[own]
            taking = new.copy() if editable else np.full(size, np.inf)
            taking[min(own, problem.known)] = 0
            layers.append(_extended(layers[-1].cost, steps, taking, skipping=1 if editable else np.inf))
    path = _path(layers, int((layers[-1].cost + steps[:, EDGE]).argmin()))
    # The table has one id for all unknown activities, and only the trace's own can have been kept.
    unknown = (each for each in problem.ids if each >= problem.known)
    return tuple(each if each < problem.known else next(unknown) for each in path)


def _extended(cost: Floats, steps: Floats, adding: Floats, skipping: float) -> Layer:
    """No step costs more than an unseen one, so a trace that is further behind than that cannot catch up."""
    hopeful = np.flatnonzero(cost <= cost.min() + steps[EDGE, EDGE])
    ways = cost[hopeful, None].astype(np.float32) + steps[hopeful]
    longer = ways.min(axis=0) + adding
    return Layer(np.minimum(longer, cost + skipping), hopeful[ways.argmin(axis=0)], longer < cost + skipping)


def _path(layers: list[Layer], last: int) -> list[int]:
    path = []
    for layer in reversed(layers):
        if layer.added[last]:
            path.append(last)
            last = int(layer.before[last])
    return path[::-1]
