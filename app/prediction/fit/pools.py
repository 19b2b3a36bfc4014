"""The conformal scores that a bundle keeps, in a pool for each input pattern, band and group."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.stats import ks_2samp

from app.arrays import Floats, Ints
from app.prediction.calibration import WINDOW, CoverageGroup
from app.prediction.fit.held_out import HeldOutScores, one_of_each
from app.prediction.patterns import BANDS, PATTERNS

THIN = 40
"""A band with fewer cases pools them with its neighbours'."""
OLDEST_WEIGHT = 0.15
"""Where a pool's scores have drifted, its oldest case counts this much beside its latest."""
SIGNIFICANCE = 0.01
RARE = 0.05
"""A band that a smaller share of the cases reach is one that the model knows poorly."""


def pooled(
    held_out: HeldOutScores,
    by_group: dict[CoverageGroup, Floats],
    weight: Floats,
    random: np.random.Generator,
) -> tuple[Ints, dict[int, Floats]]:
    """Which pool holds where, and each pool's scores. A score is NaN for a row that is not of the group."""
    numbers = np.arange(PATTERNS * BANDS * len(CoverageGroup)).reshape(PATTERNS, BANDS, len(CoverageGroup))
    pools = numbers.copy()
    kept: dict[int, Floats] = {}
    for pattern, (group, all_scores) in product(np.unique(held_out.pattern), by_group.items()):
        of_pattern = held_out.pattern == pattern
        rows = np.flatnonzero(of_pattern & ~np.isnan(all_scores))
        reach = np.bincount(held_out.band[of_pattern], weight[of_pattern], BANDS)
        of_outcome = group != CoverageGroup.REMAINING
        answers = held_out.answers[rows] if of_outcome else np.ones(len(rows), int)
        columns = held_out.case[rows], held_out.band[rows], all_scores[rows], answers
        for band, own in scores_by_band(*columns, random):
            pools[pattern, band:, group] = pool = int(numbers[pattern, band, group])
            rare = bool(reach[band:].max() < RARE * reach.max())
            scores = weighed(own, rare=rare) if of_outcome else own
            kept[pool] = np.nextafter(scores.astype(np.float32), np.float32(np.inf))
    return pools, kept


def weighed(scores: Floats, *, rare: bool) -> Floats:
    """Scores that count alike, oldest first, whose quantiles are those of the given ones weighted by recency.

    They are no more than the weights leave them worth, nor than feedback can replace. Of a rare band only the
    harder half counts, which halves its misses: its scores move most, and its abstentions are few.
    """
    if not len(scores):
        return scores
    weight = np.geomspace(OLDEST_WEIGHT if _has_drifted(scores) else 1, 1, len(scores))
    count = min(round(float(weight.sum() ** 2 / (weight @ weight))), WINDOW)
    return _resampled(scores, weight * (scores >= np.median(scores)) if rare else weight, count)


def _resampled(scores: Floats, weight: Floats | Ints, count: int) -> Floats:
    """Those at evenly spaced quantiles of the weight, in their given order."""
    rising = scores.argsort()
    quantiles = (np.arange(count) + 0.5) / count * weight.sum()
    return np.asarray(scores[np.sort(rising[weight[rising].cumsum().searchsorted(quantiles)])])


def _has_drifted(scores: Floats) -> bool:
    """If not, weights would only add noise."""
    return len(scores) >= THIN and ks_2samp(*np.array_split(scores, 2), method="asymp").pvalue < SIGNIFICANCE


def scores_by_band(
    case: Ints, band: Ints, scores: Floats, answers: Ints, random: np.random.Generator
) -> Iterator[tuple[int, Floats]]:
    """The scores that hold from each band on, one to a case.

    Thin bands pool theirs. Most of a pool is from its shortest band, so where the few cases that run longer
    were harder, they raise it. So do the cases that get more `answers` in a band than others, or the promise
    would hold for a share of the cases and not of the answers.
    """
    for first, last in sorted(_merged_bands(case, band)):
        pool = None
        for start in range(first, last + 1):
            rows = np.flatnonzero((band >= start) & (band <= last))
            if pool is None or start in band:
                drawn = rows[one_of_each(case[rows], random)]
                own = _raised(scores[drawn], _resampled(scores[drawn], answers[drawn], len(drawn)))
                yield start, (pool := own if pool is None else _raised(pool, own))


def _raised(scores: Floats, others: Floats) -> Floats:
    """The scores, with each conformal quantile at least that of the others, or their greatest."""
    ranks = np.ceil(np.arange(1, len(scores) + 1) * (len(others) + 1) / (len(scores) + 1)).astype(int)
    floor = np.sort(others)[ranks.clip(1, len(others)) - 1]
    return np.asarray(np.maximum(np.sort(scores), floor)[scores.argsort().argsort()])


def _merged_bands(case: Ints, band: Ints) -> list[tuple[int, int]]:
    """Runs of bands that each hold enough cases, gathered from the long end, where cases are few."""
    runs, last = [], BANDS - 1
    for first in reversed(range(BANDS)):
        if len(np.unique(case[(band >= first) & (band <= last)])) >= THIN:
            runs.append((first, last))
            last = first - 1
    return [*runs[:-1], (0, runs[-1][1])] if runs else [(0, BANDS - 1)]
