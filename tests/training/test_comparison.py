from copy import copy

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from app.errors import InvalidRequest
from app.eventlog.outcomes.kinds import read_outcome
from app.training.comparison import judge, require_comparable
from app.uncertainty import resampling


def test_the_auc_is_that_of_scikit_learn_with_ties_and_weights():
    random = np.random.default_rng(0)
    case, weights = random.integers(40, size=300), random.exponential(size=40)
    probability, undesired = random.random(300).round(1), case % 3 == 0
    expected = roc_auc_score(undesired, probability, sample_weight=weights[case])
    assert resampling.auc_of(probability, undesired, case)(weights) == pytest.approx(expected)


def test_the_interval_holds_the_true_difference_though_prefixes_repeat_their_case(monkeypatch):
    monkeypatch.setattr(resampling, "RESAMPLES", 200)
    random, case = np.random.default_rng(0), np.arange(150).repeat(8)
    truth, held = norm.cdf(1.2 / 2) - norm.cdf(0.8 / 2), 0
    for _ in range(200):
        undesired, shared = random.random(150) < 0.3, random.normal(size=150)
        scores = (signal * undesired + shared + random.normal(size=150) for signal in (1.2, 0.8))
        low, high = resampling.interval(
            *(resampling.auc_of(each[case], undesired[case], case) for each in scores), 150
        )
        held += low <= truth <= high
    assert 180 <= held <= 198


def figures(key, model, against, margin):
    difference = model - against
    return {
        "key": key,
        "model": model,
        "against": against,
        "interval": [difference - margin, difference + margin],
    }


@pytest.mark.parametrize(
    ("auc", "brier", "result"),
    [
        (0.85, 0.1, "better"),
        (0.8, 0.05, "better"),
        (0.75, 0.1, "worse"),
        (0.85, 0.15, "mixed"),
        (0.81, 0.09, "unclear"),
    ],
)
def test_only_a_clear_difference_decides(auc, brier, result):
    assert judge([figures("auc", auc, 0.8, 0.02), figures("brier", brier, 0.1, 0.02)])[0] == result


def test_a_better_model_that_breaks_its_promise_is_said_to():
    _, verdict = judge([figures("auc", 0.85, 0.8, 0.02), figures("coverage_undesired", 0.7, 0.92, 0.1)])
    assert "short of its promise" in verdict
    assert "coverage of undesired endings (70% to the other's 92%)" in verdict


def test_models_of_different_outcomes_are_refused(demo_bundle):
    def predicting(**outcome):
        other = copy(demo_bundle)
        other.task = other.task.model_copy(update={"outcome": read_outcome(outcome)})
        return other

    require_comparable(predicting(activity=["a", "b"]), predicting(activity=["b", "a"]))
    with pytest.raises(InvalidRequest, match=r"different outcomes.*P3D.*P4D"):
        require_comparable(predicting(longer_than="P3D"), predicting(longer_than="P4D"))
