"""Calibrating the committee. Each case is scored by the member that never saw it, so every case serves."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from app.arrays import Bools, Floats, Ints
from app.predictor.calibration import DEFAULT_COVERAGE, Calibration, Promise, label_score
from app.predictor.forecast import LOGIT, Forecast, Forecaster, central
from app.predictor.views import BANDS, VIEWS, Stage, bands_of, stages_of
from app.training.examples import LAST_EVENT_WEIGHT, Batch, Examples
from app.uncertainty.conformal import stretch_scores, stretched
from app.uncertainty.profiles import Profiles

MOST_CASES = 5000
MOST_SCORES = 2000
THIN = 40
"""A band with fewer cases joins its neighbour."""


class Readings(NamedTuple):
    """One row to a moment."""

    case: Ints
    view: Ints
    band: Ints
    logit: Floats
    time_score: Floats


def calibrate(forecaster: Forecaster, examples: Examples, folds: Ints, seed: int) -> Calibration:
    random = np.random.default_rng(seed)
    batches = [
        _one_moment_a_band(examples.batch(cases, random), random) for cases in _sample(examples, random)
    ]
    parts = [_read(forecaster, sparse, folds) for batch in batches for sparse in _mixes(examples, batch)]
    readings = Readings(*map(np.concatenate, zip(*parts, strict=True)))
    undesired, stage = examples.undesired[readings.case], stages_of(readings.view)

    is_open = stage != Stage.OBSERVED
    scores = label_score(readings.logit, undesired)
    promised = {
        Promise.DESIRED: np.where(is_open & ~undesired, scores, np.nan),
        Promise.UNDESIRED: np.where(is_open & undesired, scores, np.nan),
        Promise.REMAINING: readings.time_score,
    }
    platt = [
        _platt(readings.logit[own], undesired[own]) for own in readings.view == np.arange(VIEWS)[:, None]
    ]
    # The base rate is the threshold that gives both classes equal weight; above even odds nothing is "desired".
    threshold = round(float(np.clip(undesired[is_open].mean(), 0.01, 0.5)), 4)
    unprofiled = Profiles(0, 0)
    calibration = Calibration(
        threshold, np.array(platt), *_group(readings, promised, random), unprofiled, unprofiled
    )
    return _with_profiles(calibration, forecaster, batches)


def _sample(examples: Examples, random: np.random.Generator) -> Iterator[Ints]:
    chosen = random.permutation(len(examples.undesired)) < MOST_CASES
    # A rare class keeps all its cases for the conformal sets; Platt scaling would then need weights, so none here.
    sample = np.flatnonzero(chosen)
    table = examples.table._replace(length=examples.table.length[sample])
    return (sample[batch] for batch in table.batches())


def _one_moment_a_band(batch: Batch, random: np.random.Generator) -> Batch:
    batch = batch.only(batch.weight > LAST_EVENT_WEIGHT)
    moments = batch.moments
    kinds = [moments.trace, bands_of(moments), moments.silence > 0, moments.finished, batch.before_outcome]
    return batch.only(
        _one_of_each(np.ravel_multi_index(kinds, (len(batch.started_at), BANDS, 2, 2, 2)), random)
    )


def _one_of_each(keys: Ints, random: np.random.Generator) -> Ints:
    """A random index for each distinct key, in the keys' order."""
    shuffled = random.permutation(len(keys))
    return shuffled[np.unique(keys[shuffled], return_index=True)[1]]


def _mixes(examples: Examples, batch: Batch) -> Iterator[Batch]:
    """The batch with each mix of times, resources and attributes that a request may leave out."""
    encoding, count = examples.encoding, len(batch.started_at)
    known = (encoding.timed, encoding.resources, examples.attribute_count)
    for mix in product(*((True, False) if has else (True,) for has in known)):
        times, resources, attributes = np.repeat(np.array(mix)[:, None], count, axis=1)
        sparse = batch.showing(
            times, resources, attributes[:, None].repeat(examples.attribute_count, 1), times
        )
        if len(sparse.case):
            yield sparse


def _read(forecaster: Forecaster, batch: Batch, folds: Ints) -> Readings:
    forecast = forecaster(batch.steps, batch.started_at, batch.moments, dropout=True)
    own_member = forecast.outputs[folds[batch.case], :, np.arange(len(batch.case))]
    unseen = forecast._replace(outputs=own_member.swapaxes(0, 1)[None])
    time_score = stretch_scores(*unseen.remaining(forecaster.encoding), batch.remaining)
    return Readings(batch.case, forecast.view, forecast.band, unseen.point(LOGIT), time_score)


def _platt(logits: Floats, undesired: Bools) -> tuple[float, float]:
    """Slope and intercept. Platt's soft targets keep them finite when the classes do not overlap."""
    if len(logits) < THIN or undesired.all() or not undesired.any():
        return 1.0, 0.0
    target = np.where(undesired, 1 - 1 / (undesired.sum() + 2), 1 / ((~undesired).sum() + 2))
    labels = np.repeat([True, False], len(logits))
    fit = LogisticRegression(C=100).fit(
        np.tile(logits, 2)[:, None], labels, np.concatenate([target, 1 - target])
    )
    if fit.coef_.item() > 0:
        return fit.coef_.item(), fit.intercept_.item()
    return 0.0, float(np.log(target.mean() / (1 - target.mean())))


def _group(
    readings: Readings, promised: dict[Promise, Floats], random: np.random.Generator
) -> tuple[Ints, dict[int, Floats]]:
    groups = np.arange(VIEWS * BANDS * len(Promise)).reshape(VIEWS, BANDS, len(Promise))
    scores = {}
    for view, (promise, own_scores) in product(np.unique(readings.view), promised.items()):
        rows = np.flatnonzero((readings.view == view) & ~np.isnan(own_scores))
        for first, last in _merged_bands(readings.case[rows], readings.band[rows]):
            inside = rows[(readings.band[rows] >= first) & (readings.band[rows] <= last)]
            group = groups[view, first : last + 1, promise] = int(groups[view, first, promise])
            chosen = inside[_one_of_each(readings.case[inside], random)]
            scores[group] = own_scores[chosen[:: 1 + len(chosen) // MOST_SCORES]].astype(np.float32)
    return groups, scores


def _merged_bands(case: Ints, band: Ints) -> list[tuple[int, int]]:
    """Runs of bands that each hold enough cases, gathered from the long end, where cases are few."""
    runs, last = [], BANDS - 1
    for first in reversed(range(BANDS)):
        if len(np.unique(case[(band >= first) & (band <= last)])) >= THIN:
            runs.append((first, last))
            last = first - 1
    return [*runs[:-1], (0, runs[-1][1])] if runs else [(0, BANDS - 1)]


def _with_profiles(calibration: Calibration, forecaster: Forecaster, batches: list[Batch]) -> Calibration:
    """Cut the whole committee's interval widths, on complete requests, at their quartiles."""
    from dataclasses import replace

    forecasts = [forecaster(*batch[:3], dropout=True) for batch in batches if len(batch.case)]
    outputs, views, bands = zip(*forecasts, strict=True)
    forecast = Forecast(np.concatenate(outputs, axis=2), np.concatenate(views), np.concatenate(bands))
    stage = stages_of(forecast.view)
    running = (stage == Stage.AT_EVENT) if (stage == Stage.AT_EVENT).any() else stage >= 0
    low, high = central(calibration.probability(forecast.samples(LOGIT).T, forecast.view).T, DEFAULT_COVERAGE)
    factor = calibration.cutoffs(DEFAULT_COVERAGE)[forecast.view, forecast.band, Promise.REMAINING]
    earliest, latest = stretched(
        *forecast.remaining(forecaster.encoding), np.where(np.isfinite(factor), factor, 1)
    )
    return replace(
        calibration,
        outcome_profiles=Profiles.fit((high - low)[running]),
        time_profiles=Profiles.fit((latest - earliest.clip(0))[running]),
    )
