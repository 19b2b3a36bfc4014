import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.uncertainty.conformal import conformal_quantile, stretch_scores, stretched
from app.uncertainty.profiles import Profiles


@pytest.mark.parametrize(
    ("count", "coverage", "cutoff"), [(10, 0.8, 9), (18, 0.95, math.inf), (19, 0.95, 19)]
)
def test_the_rank_is_the_finite_sample_one(count, coverage, cutoff):
    assert conformal_quantile(np.arange(1.0, count + 1), coverage) == cutoff


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=60), st.floats(0.01, 0.99))
def test_any_one_of_exchangeable_scores_is_covered_as_often_as_promised(scores, coverage):
    """Leaving each out in turn gives the exact chance, with no sampling error."""
    covered = [
        score <= conformal_quantile(np.sort(np.delete(scores, index)), coverage)
        for index, score in enumerate(scores)
    ]
    assert np.mean(covered) >= coverage - 1e-9
    if len(set(scores)) == len(scores):
        assert np.mean(covered) <= coverage + 1 / len(scores)


@given(st.floats(0, 100), st.floats(0.01, 100), st.floats(0.01, 100), st.floats(-500, 500))
def test_an_interval_stretched_by_its_score_just_reaches_the_truth(point, below, above, truth):
    interval = np.array([point - below, point, point + above])
    low, high = stretched(*interval, stretch_scores(*interval, truth))
    assert low <= point <= high
    assert min(abs(low - truth), abs(high - truth)) < 1e-6


def test_an_interval_that_is_far_too_wide_shrinks_without_its_bounds_crossing():
    """An additive correction of -1 would turn [5, 6] into [6, 5]."""
    interval = np.array([5, 5.5, 6])
    assert stretched(*interval, stretch_scores(*interval, 5.5)) == (5.5, 5.5)


def test_intervals_that_were_too_narrow_cover_as_promised_once_conformalised():
    random = np.random.default_rng(0)
    spread = random.uniform(1, 5, 20_000)
    truth, interval = spread * random.standard_t(3, len(spread)), np.array([-spread, 0 * spread, spread])
    factor = conformal_quantile(np.sort(stretch_scores(*interval, truth)[:10_000]), 0.9)
    low, high = stretched(*interval, factor)
    assert ((low <= truth) & (truth <= high))[10_000:].mean() == pytest.approx(0.9, abs=0.015)


def test_profiles_cut_at_the_quartiles():
    widths = np.arange(100.0)
    assert Profiles.fit(widths).of(widths) == ["low"] * 25 + ["medium"] * 50 + ["high"] * 25
