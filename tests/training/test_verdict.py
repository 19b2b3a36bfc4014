import pytest

from app.training.verdict import with_verdict

GOOD = {"auc": 0.8, "brier": 0.1, "coverage_undesired": 0.9, "coverage_desired": 0.88, "abstain": 0.4}
BETTER = "On running cases this model is better than chance (AUC between 0.75 and 0.85)."


def verdict(remaining_time=None, **changes):
    outcome = (
        GOOD | {f"baseline_{key}": value for key, value in GOOD.items()} | {"auc_interval": [0.75, 0.85]}
    )
    parts = {"outcome": outcome | changes, "remaining_time": remaining_time, "processing_time": None}
    judged = with_verdict({"promise": 0.9, **parts})["outcome"]
    return judged["grade"], judged["verdict"]


def test_a_broken_promise_and_a_lost_comparison_come_before_the_praise():
    assert verdict(coverage_desired=0.64, brier=0.2) == (
        "poor",
        "This model breaks its promise of 90%: coverage of desired endings is 64%. "
        f"The baseline does better: Brier score (0.100 to the model's 0.200). {BETTER}",
    )


@pytest.mark.parametrize("changes", [{}, {"auc": 0.7999}, {"abstain": 0.6, "baseline_coverage_desired": 0.7}])
def test_a_tie_or_a_gain_bought_by_covering_less_is_no_loss(changes):
    assert verdict(**changes) == ("good", BETTER)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"auc": 0.79}, "AUC"),
        ({"abstain": 0.6}, "abstentions"),
        ({"remaining_time": {"mae": 7200, "baseline_mae": 3600}}, "error of remaining time (1.0 h"),
    ],
)
def test_each_lost_comparison_is_named(changes, named):
    grade, text = verdict(**changes)
    assert grade == "mixed"
    assert text.startswith(f"The baseline does better: {named}")
