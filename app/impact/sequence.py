"""The gain of advice, with an interval that holds however often it is read.

It is the normal-mixture confidence sequence of Robbins (1970), with an estimated variance as in Waudby-Smith
and others, "Time-uniform central limit theory and asymptotic confidence sequences" (2024).
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

COVERAGE = 0.9
FEWEST = 10
"""In each arm. The variance of fewer cases says too little."""
PRIOR_CASES = 30
"""The sequence is narrowest, in standard errors, when the smaller arm has about seven times as many."""


class Sample(NamedTuple):
    """The worths of some cases."""

    size: int = 0
    total: float = 0.0
    squares: float = 0.0
    lowest: float = math.inf
    highest: float = -math.inf

    @property
    def mean(self) -> float:
        return self.total / self.size

    def variance(self, extremes: Iterable[float]) -> float:
        """As if it held each extreme twice more, since a small arm may not have met a rare ending yet."""
        spread = max(self.squares - self.total * self.mean, 0.0)
        return (spread + 2 * sum((extreme - self.mean) ** 2 for extreme in extremes)) / (self.size + 3)


class Gain(NamedTuple):
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None


def pooled(samples: Iterable[Sample]) -> Sample:
    sizes, totals, squares, lowest, highest = zip(Sample(), *samples, strict=True)
    return Sample(sum(sizes), sum(totals), sum(squares), min(lowest), max(highest))


def estimate(strata: Sequence[tuple[Sample, Sample]], stake: float) -> Gain:
    """A stratum is the advised and the control cases under one share. A bad ending loses `stake`.

    Pooling the strata would mistake a change over time for a gain, where the share changed too.
    """
    strata = [(advised, control) for advised, control in strata if advised.size and control.size]
    if not strata:
        return Gain()
    arms = [pooled(arm) for arm in zip(*strata, strict=True)]
    every = pooled(arms)
    extremes = min(every.lowest, every.highest - stake), every.highest
    weight = gain = variance = 0.0
    for advised, control in strata:
        own = 1 / (1 / advised.size + 1 / control.size)
        weight += own
        gain += own * (advised.mean - control.mean)
        variance += own**2 * sum(arm.variance(extremes) / arm.size for arm in (advised, control))
    gain /= weight
    if min(arm.size for arm in arms) < FEWEST:
        return Gain(gain)
    margin = standard_errors(weight) * math.sqrt(variance) / weight
    return Gain(gain, gain - margin, gain + margin)


def standard_errors(cases: float) -> float:
    """The interval's half-width, where one that is read only once would have 1.645."""
    ratio = cases / PRIOR_CASES
    return math.sqrt((1 + 1 / ratio) * (math.log1p(ratio) - 2 * math.log(1 - COVERAGE)))
