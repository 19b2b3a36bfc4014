from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from app.prediction.calibration import CoverageGroup
from app.prediction.fit.held_out import as_if_unseen
from app.prediction.fit.pools import scores_by_band, weighed
from app.uncertainty.conformal import conformal_quantile


def cutoffs(band, scores, answers=None):
    answers = np.ones(len(band), int) if answers is None else answers
    found = scores_by_band(np.arange(len(band)), band, scores, answers, np.random.default_rng(0))
    return {first: conformal_quantile(np.sort(own), 0.9) for first, own in found}


def test_the_few_long_cases_of_a_pool_are_covered_though_they_are_the_hardest():
    band = np.repeat([0, 1, 2], [200, 100, 3])
    scores = np.random.default_rng(0).normal(size=len(band)) + 10 * (band == 2)
    found = cutoffs(band, scores)
    assert found[2] == scores.max()
    assert max(found[0], found[1]) < 2


def test_a_few_easy_long_cases_do_not_lower_their_pools_cutoff():
    band = np.repeat([0, 1], [100, 3])
    found = cutoffs(band, np.random.default_rng(0).normal(size=len(band)) - 10 * band)
    assert found[1] == found[0]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_promise_holds_for_cases_and_for_answers_whichever_cases_stay_longer(sign):
    scores = np.random.default_rng(0).normal(size=1000)
    answers = np.where(sign * scores > 0, 3, 1)
    covered = scores <= cutoffs(np.zeros(1000, int), scores, answers)[0]
    assert 0.9 <= min(covered.mean(), np.average(covered, weights=answers)) < 0.905


@pytest.mark.parametrize(("scatter", "learned"), [(0.2, 0), (1, 0), (0.2, 1), (1, 1)])
def test_the_committee_is_covered_as_promised_however_its_members_scatter_and_overfit(scatter, learned):
    random = np.random.default_rng(0)
    members, new = random.normal(size=(2, 4000, 1)) + scatter * random.normal(size=(2, 4000, 5))
    left_out_by = np.arange(4000) % 5
    members -= learned * (np.arange(5) != left_out_by[:, None])
    cutoff = conformal_quantile(as_if_unseen(members.mean(axis=1), members, left_out_by), 0.9)
    assert (new.mean(axis=1) <= cutoff).mean() == pytest.approx(0.9, abs=0.02)


def test_cases_that_share_one_score_are_all_covered():
    members, left_out_by = np.tile([0.0, 1, 2, 3, 4], (99, 1)), np.arange(99) % 2
    assert as_if_unseen(members.mean(axis=1), members, left_out_by).min() >= 2


def coverage_of(predictor, scores):
    """The share of standard normal scores that a pool of these lets in."""
    pool = CoverageGroup.DESIRED.value
    calibration = replace(predictor.calibration, scores={pool: scores})
    return norm.cdf(calibration.cutoffs_of(np.array([pool]), 0.9).item())


@pytest.mark.parametrize("cases", [60, 300, 2000])
def test_without_drift_a_pool_covers_what_was_promised_and_little_more(predictor, cases):
    draws = np.random.default_rng(0).normal(size=(200, cases))
    assert 0.895 < np.mean([coverage_of(predictor, weighed(each, rare=False)) for each in draws]) < 0.915


@pytest.mark.parametrize("earlier", [-1, 1])
def test_a_pool_keeps_its_promise_to_cases_like_its_latest(predictor, earlier):
    draws = np.random.default_rng(0).normal(size=(50, 2000)) + earlier * (np.arange(2000) < 1500)
    assert np.mean([coverage_of(predictor, weighed(each, rare=False)) for each in draws]) > 0.88


def test_a_rare_band_is_missed_half_as_often(predictor):
    draws = np.random.default_rng(0).normal(size=(100, 200))
    covered = np.mean([coverage_of(predictor, weighed(each, rare=True)) for each in draws])
    assert covered == pytest.approx(0.95, abs=0.01)
