"""Intervals from resampling cases, for a figure or for the difference between two models."""

from collections.abc import Callable

import numpy as np

from app.arrays import Bools, Floats, Ints

RESAMPLES = 1000

type Statistic = Callable[[Floats], float]
"""A figure, from a weight for each case."""


def interval_of(figure: Statistic, cases: int, resamples: int) -> tuple[float, float]:
    """95%, from weighting the cases afresh in each resample."""
    random = np.random.default_rng(0)
    figures = [figure(random.exponential(size=cases)) for _ in range(resamples)]
    low, high = np.quantile(figures, [0.025, 0.975])
    return float(low), float(high)


def interval(one: Statistic, other: Statistic, cases: int) -> tuple[float, float]:
    """For `one` less `other`. Both get the same weights, so a case that is hard for both cancels out."""
    return interval_of(lambda weights: one(weights) - other(weights), cases, RESAMPLES)


def mean_of(values: Floats | Bools, case: Ints) -> Statistic:
    """`case` says whose each value is."""
    sums, counts = np.bincount(case, values), np.bincount(case)
    return lambda weights: float(weights[: len(sums)] @ sums / (weights[: len(sums)] @ counts))


def auc_of(probability: Floats, undesired: Bools, case: Ints) -> Statistic:
    """Sorted once: scikit-learn would sort again for every resample."""
    order = np.argsort(probability[~undesired])
    desired_scores, desired_cases = probability[~undesired][order], case[~undesired][order]
    below = np.searchsorted(desired_scores, probability[undesired], side="left")
    up_to = np.searchsorted(desired_scores, probability[undesired], side="right")
    undesired_cases = case[undesired]

    def auc(weights: Floats) -> float:
        beaten, own = np.append(0, np.cumsum(weights[desired_cases])), weights[undesired_cases]
        return float(own @ (beaten[below] + beaten[up_to]) / (2 * beaten[-1] * own.sum()))

    return auc
