import numpy as np

from app.prediction.fit.calibration import scores_by_band
from app.uncertainty.conformal import conformal_quantile


def cutoffs(band, scores):
    found = scores_by_band(np.arange(len(band)), band, scores[None], np.random.default_rng(0))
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
