import numpy as np
import pytest

from app.processing_time.fit.growing import grow_forest
from app.processing_time.forest import Bins
from app.uncertainty.shapley import shapley_values
from tests.uncertainty.exact import exact_shapley


def test_it_is_exact_where_features_interact_in_pairs():
    def function(rows):
        return np.column_stack([rows[:, 0] * rows[:, 1] + rows[:, 2], np.abs(rows[:, 1] - rows[:, 3])])

    rows = np.random.default_rng(0).normal(size=(11, 4))
    ours, exact = shapley_values(function, rows[0], rows[1:], 100), exact_shapley(function, rows[0], rows[1:])
    assert ours.contributions == pytest.approx(exact)
    assert ours.base == pytest.approx(function(rows[1:]).mean(axis=0))


def test_it_is_nearly_exact_on_a_forests_bounds():
    random = np.random.default_rng(0)
    rows = random.uniform(size=(2000, 4))
    targets = 100 * rows[:, 0] + 80 * rows[:, 1] * (1 + rows[:, 2]) * random.exponential(size=2000)
    bins = Bins.fit(targets)
    forest = grow_forest(rows, targets, bins, trees=16, leaf_size=10)

    def bounds(asked):
        low, high = bins.quantiles(forest.distributions(asked), [0.05, 0.95]).T
        return np.column_stack([low, high, high - low])

    row = np.array([0.8, 0.9, 0.2, 0.5])
    ours, exact = shapley_values(bounds, row, rows[:64], 5000), exact_shapley(bounds, row, rows[:64])
    assert (np.abs(ours.contributions - exact) <= 0.05 * np.abs(exact).max(axis=0)).all()
    assert ours.base + ours.contributions.sum(axis=0) == pytest.approx(bounds(row[None])[0])


def test_every_background_row_counts_however_few_evaluations_are_asked():
    rows = np.random.default_rng(0).normal(size=(65, 13))
    ours = shapley_values(lambda asked: asked.sum(axis=1), rows[0], rows[1:], 600)
    assert ours.contributions[:, 0] == pytest.approx(rows[0] - rows[1:].mean(axis=0))
