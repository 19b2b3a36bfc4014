"""Calibrating the committee: Platt scaling, the threshold, conformal scores and profiles."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from app.arrays import Bools, Floats, Ints
from app.networks.encoding import Encoding
from app.prediction.calibration import DEFAULT_COVERAGE, EVEN_ODDS, Calibration, CoverageGroup, label_score
from app.prediction.fit.examples import Examples
from app.prediction.fit.held_out import CalibrationSample, score_held_out
from app.prediction.fit.pools import THIN, pooled
from app.prediction.forecast import Forecast, Forecaster, central
from app.prediction.patterns import PATTERNS, Stage, bands_of, stages_of
from app.uncertainty.conformal import stretched
from app.uncertainty.profiles import Profiles

DRIFT_ERRORS = 2.0


def calibrate(forecaster: Forecaster, examples: Examples, folds: Ints, seed: int) -> Calibration:
    random = np.random.default_rng(seed)
    sample = CalibrationSample(examples, random)
    held_out = score_held_out(forecaster, examples, sample.batches, folds)
    undesired, weight = examples.undesired[held_out.case], sample.weight(held_out.case, held_out.band)

    typical = sample.is_typical(held_out.case, held_out.band)
    is_open = stages_of(held_out.pattern) != Stage.OBSERVED
    scores = label_score(held_out.logit, undesired)
    by_group = {
        CoverageGroup.DESIRED: np.where(is_open & ~undesired, scores, np.nan),
        CoverageGroup.UNDESIRED: np.where(is_open & undesired, scores, np.nan),
        CoverageGroup.REMAINING: np.where(typical, held_out.time_score, np.nan),
    }
    platt = [
        _platt(held_out.logit[own], undesired[own], weight[own] * held_out.moments[own])
        for own in held_out.pattern == np.arange(PATTERNS)[:, None]
    ]
    base_rate = np.average(undesired[is_open], weights=weight[is_open])
    threshold = round(float(np.clip(base_rate, 0.001, EVEN_ODDS)), 4)
    pools, unprofiled = pooled(held_out, by_group, weight, random), Profiles(0, 0)
    calibration = Calibration(threshold, np.array(platt), *pools, unprofiled, unprofiled, DRIFT_ERRORS)
    return _with_profiles(calibration, forecaster, sample)


def _platt(logits: Floats, undesired: Bools, weight: Floats) -> tuple[float, float]:
    """Slope and intercept. Platt's soft targets keep them finite when the classes do not overlap."""
    if len(logits) < THIN or undesired.all() or not undesired.any():
        return 1.0, 0.0
    target = np.where(undesired, 1 - 1 / (weight @ undesired + 2), 1 / (weight @ ~undesired + 2))
    shares = np.array([target, 1 - target]) * weight
    labels = np.repeat([True, False], len(logits))
    weights = 100 * shares.ravel()  # Beside these, the default penalty is slight.
    fit = LogisticRegression().fit(np.tile(logits, 2)[:, None], labels, weights)
    if fit.coef_.item() > 0:
        return fit.coef_.item(), fit.intercept_.item()
    return 0.0, float(np.log(shares[0].sum() / shares[1].sum()))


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
