"""The REVISED+ paper's distances between a trace and its counterfactual.

As there, a trace is its activity numbers from 1, then an end token, then zeros up to a common width.
"""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein, Prefix

from app.arrays import Ints
from app.counterfactuals.variant import Variant


class Distances(NamedTuple):
    length: float
    """|CF|, with the end token."""
    l1: float
    l2: float
    """Both between one-hot encodings."""
    emd: float
    """It depends on how the activities are numbered."""
    l0: float
    dl: float
    """The padding makes one insertion cost two."""
    lcp: float


def as_in_the_paper(variant: Variant, activities: int, width: int) -> Ints:
    return np.array([*(each + 1 for each in variant), activities + 1, *[0] * (width - len(variant) - 1)])


def distances(factual: Ints, counterfactual: Ints) -> Distances:
    differing = int((factual != counterfactual).sum())
    return Distances(
        length=int(np.count_nonzero(counterfactual)),
        l1=2 * differing,
        l2=(2 * differing) ** 0.5,
        emd=earth_movers_distance(factual, counterfactual),
        l0=differing,
        dl=Levenshtein.distance(factual.tolist(), counterfactual.tolist()),
        lcp=Prefix.similarity(factual.tolist(), counterfactual.tolist()),
    )


def earth_movers_distance(first: Ints, second: Ints) -> float:
    """Between the activity numbers, so it depends on how the activities are numbered."""
    return float(np.abs(np.sort(first) - np.sort(second)).mean())


def diversity(counterfactuals: Sequence[Ints]) -> float:
    """The mean distance between two of a factual's results."""
    return fmean([earth_movers_distance(*pair) for pair in combinations(counterfactuals, 2)] or [0])
