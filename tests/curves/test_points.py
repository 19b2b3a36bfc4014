import numpy as np
import pytest

from app.curves.points import Point, category_grid, ice, number_grid, pdp, refined


def doubled(values):
    return [Point(value, 2 * value, "low") for value in values]


def test_ice_puts_the_cases_own_value_in_its_place():
    points = ice(doubled, [1.0, 3.0], current=2.5)
    assert [(point.value, point.prediction) for point in points] == [(1, 2), (2.5, 5), (3, 6)]


def test_a_refined_curve_has_no_wide_gap_and_finds_its_jump():
    def late_after_seven(values):
        return [Point(value, 1.0 if value > 7 else 0.2, "low") for value in values]

    values = [point.value for point in refined(late_after_seven, late_after_seven([0, 1, 32]))]
    assert max(np.diff(values)) <= 2 and len(values) < 30
    assert min(value for value in values if value > 7) - max(value for value in values if value <= 7) < 0.25


def test_pdp_averages_the_bands_and_takes_the_majority_profile():
    first, second = pdp(
        [
            Point("a", 1.0, "low", conformal=(0, 2)),
            Point("b", 5.0, "low", conformal=(1, None)),
            Point("a", 2.0, "high", conformal=(1, 4)),
            Point("b", 7.0, "low", conformal=(3, 9)),
            Point("a", 6.0, "high", conformal=(2, 9)),
        ]
    )
    assert (first.prediction, first.conformal, first.profile) == (3, (1, 5), "high")
    assert first.profile_shares == pytest.approx({"low": 1 / 3, "medium": 0, "high": 2 / 3})
    assert second.conformal == (2, None)


def test_grids_are_short_and_leave_out_rare_categories():
    assert number_grid([0] * 999 + [1]) == (0, 1)
    assert len(number_grid(np.random.default_rng(0).normal(size=5000))) == 16
    assert category_grid(["web"] * 5 + [112, "112", 112.0] + ["Jane Doe"]) == ("web", "112")
