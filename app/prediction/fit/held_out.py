"""The committee's outputs on calibration cases, as they would be had it never seen them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.arrays import Bools, Floats, Ints
from app.prediction.calibration import label_score
from app.prediction.fit.examples import LAST_EVENT_WEIGHT, MOST_PREFIXES, Batch, Examples
from app.prediction.forecast import LOGIT, Forecaster
from app.prediction.patterns import BAND_STARTS, BANDS, band_of, bands_of
from app.uncertainty.conformal import stretch_scores

CASES_A_GROUP = 2000
"""Each class and band is sampled by itself, or a large log would leave too few of the rare ones."""


class HeldOutScores(NamedTuple):
    """One row to a moment."""

    case: Ints
    pattern: Ints
    band: Ints
    moments: Floats
    """How many moments of its case and band it stands for."""
    logit: Floats
    """The whole committee's, less what it gained from having seen the case."""
    time_score: Floats
    """By the member that never saw the case."""
    answers: Ints
    """How often the case is asked about in the band, if that is done at each event."""


class CalibrationSample:
    def __init__(self, examples: Examples, random: np.random.Generator) -> None:
        self._class = examples.undesired.astype(int)
        longest = band_of(examples.table.length)
        reach = longest[:, None] >= np.arange(BANDS)
        counts = np.array([reach[self._class == each].sum(axis=0) for each in (0, 1)])
        self._chance = CASES_A_GROUP / counts.clip(CASES_A_GROUP)
        self._draw = random.random(len(longest))
        chosen = np.flatnonzero(self._has(np.arange(len(longest)), longest))
        table = examples.table._replace(length=examples.table.length[chosen])
        whole = (_one_moment_a_band(examples.batch(chosen[rows], random), random) for rows in table.batches())
        drawn = (batch.only(self._has(batch.case, bands_of(batch.moments))) for batch in whole)
        self.batches = [batch for batch in drawn if len(batch.case)]

    def weight(self, case: Ints, band: Ints) -> Floats:
        """How many of the log's cases each one stands for."""
        return np.asarray(1 / self._chance[self._class[case], band])

    def is_typical(self, case: Ints, band: Ints) -> Bools:
        """Whether it would have been drawn whatever its outcome."""
        return np.asarray(self._draw[case] < self._chance.min(axis=0)[band])

    def _has(self, case: Ints, band: Ints) -> Bools:
        return self._draw[case] * self.weight(case, band) < 1


def score_held_out(
    forecaster: Forecaster, examples: Examples, batches: list[Batch], folds: Ints
) -> HeldOutScores:
    parts = [_score(forecaster, sparse, folds) for batch in batches for sparse in _mixes(examples, batch)]
    case, pattern, band, moments, logit, time_score, member_logits = map(
        np.concatenate, zip(*parts, strict=True)
    )
    undesired = examples.undesired[case]
    group = (pattern * BANDS + band) * 2 + undesired
    for rows in (np.flatnonzero(group == each) for each in np.unique(group)):
        served, members = (label_score(each[rows], undesired[rows[0]]) for each in (logit, member_logits))
        logit[rows] = label_score(as_if_unseen(served, members, folds[case[rows]]), undesired[rows[0]])
    running = examples.table.length[case] - 1
    answers = (running - BAND_STARTS[band] + 1).clip(1, np.diff(BAND_STARTS, append=MOST_PREFIXES)[band])
    return HeldOutScores(case, pattern, band, moments, logit, time_score, answers)


def as_if_unseen(served: Floats, members: Floats, left_out_by: Ints) -> Floats:
    """The committee's scores, spread as on new cases. `members` is [case, member].

    All members but one have learned each case, so its own scores flatter it. Those of the one would be too
    harsh, since they scatter more than a mean does. But members scatter alike, so at each quantile the gap
    between the one and the others is what learning a case is worth.
    """
    cases, count = members.shape
    never_saw = np.arange(count) == left_out_by[:, None]
    unseen, seen = np.sort(members[never_saw]), np.sort(members[~never_saw]).reshape(cases, -1).mean(axis=1)
    # Never below zero: where many cases share a score, a cutoff just short of it would lose them all.
    optimism = (unseen - seen).clip(0) * (count - 1) / count
    return np.asarray(np.sort(np.sort(served) + optimism)[served.argsort().argsort()])


def one_of_each(keys: Ints, random: np.random.Generator) -> Ints:
    """A random index for each distinct key, in the keys' order."""
    shuffled = random.permutation(len(keys))
    return shuffled[np.unique(keys[shuffled], return_index=True)[1]]


def _one_moment_a_band(batch: Batch, random: np.random.Generator) -> Batch:
    """A silent one weighs as many as it was drawn from, since a long wait is asked about more often."""
    batch = batch.only(batch.weight > LAST_EVENT_WEIGHT)
    moments = batch.moments
    stage = (moments.silence > 0) + 2 * moments.finished + 4 * batch.before_outcome
    keys = (moments.trace * BANDS + bands_of(moments)) * 8 + stage
    weight = np.where(moments.silence > 0, np.bincount(keys)[keys], 1.0)
    return batch._replace(weight=weight).only(one_of_each(keys, random))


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


def _score(forecaster: Forecaster, batch: Batch, folds: Ints) -> tuple[NDArray[Any], ...]:
    forecast = forecaster(batch.steps, batch.started_at, batch.moments, dropout=True)
    own_member = forecast.outputs[folds[batch.case], :, np.arange(len(batch.case))]
    unseen = replace(forecast, outputs=own_member.swapaxes(0, 1)[None])
    time_score = stretch_scores(*unseen.remaining(forecaster.encoding), batch.remaining)
    logit, member_logits = forecast.points[LOGIT], forecast.member_logits.T
    return batch.case, forecast.pattern, forecast.band, batch.weight, logit, time_score, member_logits
