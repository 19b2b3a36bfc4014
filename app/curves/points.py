"""Uncertainty-aware ICE and PDP (Mehdiyev et al., 2023) over any model that answers with points."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Literal, get_args

import numpy as np

from app.eventlog.trace import Value, as_text
from app.networks.encoding import FEWEST_CASES
from app.uncertainty.profiles import Profile

Target = Literal["outcome", "remaining_time", "processing_time"]
Interval = tuple[float, float | None]

PROFILES: tuple[Profile, ...] = get_args(Profile)
MOST_VALUES = 16
HALVINGS = 7
JUMP = 0.15
"""A share of the curve's greatest prediction."""


@dataclass(frozen=True)
class Point:
    """The prediction at one value of a feature. Which of the bands it has depends on the target."""

    value: Value
    prediction: float
    profile: Profile
    credible: Interval | None = None
    prediction_set: tuple[str, ...] | None = None
    quantiles: Interval | None = None
    conformal: Interval | None = None
    profile_shares: dict[Profile, float] | None = None


@dataclass(frozen=True)
class Curve:
    feature: str
    target: Target
    coverage: float
    points: tuple[Point, ...]
    current: Value | None = None
    """In an ICE curve, the value that the case has now."""


def ice(
    predict: Callable[[Sequence[Value]], Sequence[Point]], grid: Sequence[Value], current: Value | None
) -> tuple[Point, ...]:
    """One subject's prediction at each value of the grid, and at its own."""
    values = list(grid) if current is None or current in grid else [*grid, current]
    if not any(isinstance(value, str) for value in values):
        values.sort(key=float)
    return tuple(predict(values))


def refined(
    predict: Callable[[Sequence[Value]], Sequence[Point]], points: Sequence[Point]
) -> tuple[Point, ...]:
    """A continuous feature's curve, with its wide gaps filled, and more points wherever it jumps."""
    widest = (float(points[-1].value) - float(points[0].value)) / MOST_VALUES
    jump = JUMP * max(point.prediction for point in points)
    for _ in range(HALVINGS):
        middles = [
            (float(left.value) + float(right.value)) / 2
            for left, right in pairwise(points)
            if float(right.value) - float(left.value) > widest
            or abs(right.prediction - left.prediction) > jump
            or left.prediction_set != right.prediction_set
        ]
        points = sorted([*points, *predict(middles)], key=lambda point: float(point.value))
    return tuple(points)


def pdp(points: Iterable[Point]) -> tuple[Point, ...]:
    """The mean, value by value, of many subjects' ICE points."""
    by_value = defaultdict(list)
    for point in points:
        by_value[point.value].append(point)
    return tuple(map(_average, by_value.values()))


def number_grid(numbers: Sequence[float]) -> tuple[Value, ...]:
    """The observed values or, of many, their quantiles, rounded so that they read well."""
    levels = np.linspace(0.02, 0.98, MOST_VALUES)
    few = len(set(numbers)) <= MOST_VALUES
    quantiles = np.unique(numbers) if few else np.quantile(numbers, levels, method="nearest")
    return tuple(sorted({float(f"{quantile:.4g}") for quantile in quantiles}))


def category_grid(values: Sequence[Value]) -> tuple[Value, ...]:
    """The most frequent categories."""
    counts = Counter(map(as_text, values)).most_common(MOST_VALUES)
    return tuple(name for name, count in counts if count >= FEWEST_CASES)


def _average(points: Sequence[Point]) -> Point:
    profiles = Counter(point.profile for point in points)
    return Point(
        value=points[0].value,
        prediction=fmean(point.prediction for point in points),
        profile=max(reversed(PROFILES), key=profiles.__getitem__),  # a tie goes to the less certain
        credible=_mean_interval([point.credible for point in points]),
        prediction_set=Counter(point.prediction_set for point in points).most_common(1)[0][0],
        quantiles=_mean_interval([point.quantiles for point in points]),
        conformal=_mean_interval([point.conformal for point in points]),
        profile_shares={profile: profiles[profile] / len(points) for profile in PROFILES},
    )


def _mean_interval(intervals: Sequence[Interval | None]) -> Interval | None:
    present = [interval for interval in intervals if interval]
    if not present:
        return None
    highs = [high for _, high in present if high is not None]
    return fmean(low for low, _ in present), fmean(highs) if len(highs) == len(present) else None
