import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.processing_time.fit.growing import grow_forest
from app.processing_time.forest import Bins
from app.processing_time.forest_intervals import Band


def quantiles(rows, targets, asked, levels):
    bins = Bins.fit(targets)
    return bins.quantiles(
        grow_forest(rows, targets, bins, trees=16, leaf_size=10).distributions(asked), levels
    )


def test_quantiles_follow_a_spread_that_changes_while_the_mean_does_not():
    random = np.random.default_rng(0)
    wide = random.integers(2, size=6000).astype(float)
    targets = 100 + np.where(wide, 20, 2) * random.normal(size=6000)
    found = quantiles(wide[:, None], targets, np.array([[0.0], [1.0]]), [0.05, 0.5, 0.95])
    assert found == pytest.approx(100 + np.outer([2, 20], [-1.645, 0, 1.645]), abs=1.5)


def test_a_step_that_always_takes_as_long_gets_exactly_that():
    kind = np.arange(900) % 3
    targets = np.select([kind == 0, kind == 1], [0.0, 60.0], np.random.default_rng(0).uniform(1, 500, 900))
    found = quantiles(kind[:, None].astype(float), targets, np.array([[0.0], [1.0]]), [0.05, 0.95])
    assert found.tolist() == [[0, 0], [60, 60]]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.floats(0, 1e7) | st.sampled_from([0.0, 60.0]), min_size=2, max_size=80))
def test_quantiles_rise_with_the_level_and_stay_within_the_targets(values):
    targets, rows = np.array(values), np.arange(len(values), dtype=float)[:, None]
    found = quantiles(rows, targets, rows, [0, 0.001, 0.3, 0.5, 0.999, 1])
    assert (np.diff(found, axis=1) >= 0).all()
    assert targets.min() <= found.min() and found.max() <= targets.max() * (1 + 1e-9)


def test_a_negative_correction_never_crosses_the_bounds():
    band = Band(np.array([5.0]), np.array([5.4]), np.array([6.0])).corrected(-1)
    assert band.low == band.point == band.high


def test_correcting_by_its_own_score_just_reaches_the_truth():
    band, truth = Band(np.array([10.0]), np.array([20.0]), np.array([50.0])), np.array([70.0])
    assert band.corrected(band.scores(truth).item()).high == truth


def test_the_interval_score_adds_a_penalty_for_each_miss():
    band = Band(np.zeros(2), np.full(2, 5.0), np.full(2, 10.0))
    assert band.interval_scores(np.array([5.0, 12.0]), coverage=0.9) == pytest.approx([10, 10 + 20 * 2])
