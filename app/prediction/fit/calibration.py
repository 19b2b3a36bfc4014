"""Calibrating the committee: Platt scaling, the threshold, conformal scores and profiles."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

from app.arrays import Bools, Floats, Ints
from app.networks.encoding import Encoding
from app.prediction.calibration import DEFAULT_COVERAGE, Calibration, CoverageGroup, label_score
from app.prediction.fit.examples import Examples
from app.prediction.fit.held_out import CalibrationSample, HeldOutScores, one_of_each, score_held_out
from app.prediction.forecast import Forecast, Forecaster, central
from app.prediction.patterns import BANDS, PATTERNS, Stage, bands_of, stages_of
from app.uncertainty.conformal import stretched
from app.uncertainty.profiles import Profiles

THIN = 40
"""A band with fewer cases pools them with its neighbours'."""


def calibrate(forecaster: Forecaster, examples: Examples, folds: Ints, seed: int) -> Calibration:
    random = np.random.default_rng(seed)
    sample = CalibrationSample(examples, random)
    held_out = score_held_out(forecaster, examples, sample.batches, folds)
    undesired, weight = examples.undesired[held_out.case], sample.weight(held_out.case, held_out.band)

    typical = sample.is_typical(held_out.case, held_out.band)
    is_open = stages_of(held_out.pattern) != Stage.OBSERVED
    # Where many cases look alike, the served score is one value and the members' scatter around it. A cutoff
    # from theirs alone could fall just short of it, and lose all those cases at once. So both count.
    scores = label_score(np.array([held_out.logit, held_out.served_logit]), undesired)
    by_group = {
        CoverageGroup.DESIRED: np.where(is_open & ~undesired, scores, np.nan),
        CoverageGroup.UNDESIRED: np.where(is_open & undesired, scores, np.nan),
        CoverageGroup.REMAINING: np.where(typical, held_out.time_score, np.nan)[None],
    }
    platt = [
        _platt(held_out.logit[own], undesired[own], weight[own])
        for own in held_out.pattern == np.arange(PATTERNS)[:, None]
    ]
    # The base rate gives both classes equal weight; above even odds, though, nothing is "desired".
    base_rate = np.average(undesired[is_open], weights=weight[is_open])
    threshold = round(float(np.clip(base_rate, 0.001, 0.5)), 4)
    unprofiled = Profiles(0, 0)
    calibration = Calibration(
        threshold, np.array(platt), *_pool(held_out, by_group, random), unprofiled, unprofiled
    )
    return _with_profiles(calibration, forecaster, sample)


def _platt(logits: Floats, undesired: Bools, weight: Floats) -> tuple[float, float]:
    """Slope and intercept. Platt's soft targets keep them finite when the classes do not overlap."""
    if len(logits) < THIN or undesired.all() or not undesired.any():
        return 1.0, 0.0
    target = np.where(undesired, 1 - 1 / (weight @ undesired + 2), 1 / (weight @ ~undesired + 2))
    shares = np.array([target, 1 - target]) * weight
    labels = np.repeat([True, False], len(logits))
    fit = LogisticRegression(C=100).fit(np.tile(logits, 2)[:, None], labels, shares.ravel())
    if fit.coef_.item() > 0:
        return fit.coef_.item(), fit.intercept_.item()
    return 0.0, float(np.log(shares[0].sum() / shares[1].sum()))


def _pool(
    held_out: HeldOutScores, by_group: dict[CoverageGroup, Floats], random: np.random.Generator
) -> tuple[Ints, dict[int, Floats]]:
    numbers = np.arange(PATTERNS * BANDS * len(CoverageGroup)).reshape(PATTERNS, BANDS, len(CoverageGroup))
    pools, scores = numbers.copy(), {}
    for pattern, (group, own_scores) in product(np.unique(held_out.pattern), by_group.items()):
        rows = np.flatnonzero((held_out.pattern == pattern) & ~np.isnan(own_scores[0]))
        for band, own in scores_by_band(
            held_out.case[rows], held_out.band[rows], own_scores[:, rows], random
        ):
            pools[pattern, band:, group] = pool = int(numbers[pattern, band, group])
            scores[pool] = np.nextafter(own.astype(np.float32), np.float32(np.inf))
    return pools, scores


def scores_by_band(
    case: Ints, band: Ints, scores: Floats, random: np.random.Generator
) -> Iterator[tuple[int, Floats]]:
    """The scores that hold from each band on, one to a case.

    Thin bands pool theirs. Most of a pool is from its shortest band, so where the few cases that run longer
    were harder, they raise it.
    """
    for first, last in sorted(_merged_bands(case, band)):
        pool = None
        for start in range(first, last + 1):
            rows = np.flatnonzero((band >= start) & (band <= last))
            if pool is None or start in band:
                own = scores[:, rows[one_of_each(case[rows], random)]]
                yield start, (pool := _raised(own[0] if pool is None else pool, own))


def _raised(scores: Floats, others: Floats) -> Floats:
    """The scores, with each conformal quantile at least that of every row of the others, or its greatest."""
    count, other_count = len(scores), others.shape[1]
    ranks = np.ceil(np.arange(1, count + 1) * (other_count + 1) / (count + 1)).astype(int)
    floor = np.sort(others).max(axis=0)[ranks.clip(1, other_count) - 1]
    return np.asarray(np.maximum(np.sort(scores), floor)[scores.argsort().argsort()])


def _merged_bands(case: Ints, band: Ints) -> list[tuple[int, int]]:
    """Runs of bands that each hold enough cases, gathered from the long end, where cases are few."""
    runs, last = [], BANDS - 1
    for first in reversed(range(BANDS)):
        if len(np.unique(case[(band >= first) & (band <= last)])) >= THIN:
            runs.append((first, last))
            last = first - 1
    return [*runs[:-1], (0, runs[-1][1])] if runs else [(0, BANDS - 1)]


def _with_profiles(
    calibration: Calibration, forecaster: Forecaster, sample: CalibrationSample
) -> Calibration:
    """Cut the whole committee's interval widths, on complete requests, at their quartiles."""
    batches = (each.only(sample.is_typical(each.case, bands_of(each.moments))) for each in sample.batches)
    forecasts = [forecaster(*batch[:3], dropout=True) for batch in batches if len(batch.case)]
    widths = (_widths(calibration, forecaster.encoding, forecast) for forecast in forecasts)
    stage, outcome, time = map(np.concatenate, zip(*widths, strict=True))
    running = (stage == Stage.AT_EVENT) if (stage == Stage.AT_EVENT).any() else stage >= 0
    return replace(
        calibration,
        outcome_profiles=Profiles.fit(outcome[running]),
        time_profiles=Profiles.fit(time[running]),
    )


def _widths(calibration: Calibration, encoding: Encoding, forecast: Forecast) -> tuple[Ints, Floats, Floats]:
    """Each moment's stage, and the widths of its probability and of its remaining time."""
    low, high = central(
        calibration.probability(forecast.logit_samples.T, forecast.pattern).T, DEFAULT_COVERAGE
    )
    factor = calibration.cutoffs(forecast, CoverageGroup.REMAINING, DEFAULT_COVERAGE)
    earliest, latest = stretched(*forecast.remaining(encoding), np.where(np.isfinite(factor), factor, 1))
    return stages_of(forecast.pattern), high - low, latest - earliest.clip(0)
