from itertools import accumulate

import numpy as np
import pytest

from app.eventlog.task import Task
from app.impact.sentences import summary
from app.impact.sequence import Gain, Sample, estimate, pooled

RUNS, DAYS, CASES_A_DAY = 150, 60, 40


def sample(worths):
    return (
        Sample(len(worths), worths.sum(), worths @ worths, worths.min(), worths.max())
        if len(worths)
        else Sample()
    )


def daily(draw, random, stake):
    """What is read each day, with a tenth of the cases in the control group."""
    sizes = random.binomial(CASES_A_DAY, 0.1, DAYS)
    arms = (
        accumulate([sample(draw(arm, size)) for size in own], lambda *both: pooled(both))
        for arm, own in enumerate((CASES_A_DAY - sizes, sizes))
    )
    return [
        found for both in zip(*arms, strict=True) if (found := estimate([both], stake)).gain_low is not None
    ]


@pytest.mark.parametrize("risks", [(0.15, 0.4), (0.4, 0.4), (0.01, 0.08), (0.02, 0.02)])
def test_the_interval_holds_the_true_gain_on_all_days_at_once(risks):
    random, truth = np.random.default_rng(0), risks[1] - risks[0]
    runs = [
        daily(lambda arm, size: -1.0 * (random.random(size) < risks[arm]), random, 1) for _ in range(RUNS)
    ]
    assert np.mean([all(low <= truth <= high for _, low, high in run) for run in runs]) >= 0.9
    if truth > 0.2:
        assert all(0 < low < high < low + 0.2 for *_, (_, low, high) in runs)


def test_it_holds_for_skewed_amounts_of_money():
    random, truth = np.random.default_rng(0), 20 * np.exp(0.5)
    runs = [
        daily(lambda arm, size: (120, 100)[arm] * random.lognormal(0, 1, size), random, 0)
        for _ in range(RUNS)
    ]
    assert np.mean([all(low <= truth <= high for _, low, high in run) for run in runs]) >= 0.9


def test_a_bad_month_with_a_larger_control_group_is_no_gain():
    def arm(size, risk):
        return sample(-1.0 * (np.arange(size) < size * risk))

    gain, low, high = estimate([(arm(900, 0.1), arm(100, 0.1)), (arm(500, 0.5), arm(500, 0.5))], 1)
    assert gain == pytest.approx(0) and low < 0 < high


def test_too_few_cases_give_no_interval_and_identical_ones_no_certainty():
    assert estimate([(sample(np.zeros(50)), Sample())], 1) == Gain()
    assert estimate([(sample(np.zeros(50)), sample(-np.ones(9)))], 1) == Gain(1.0)
    assert estimate([(sample(np.zeros(500)), sample(np.zeros(20)))], 1).gain_high > 0.1


@pytest.mark.parametrize(
    ("value", "found", "said"),
    [
        ({}, (0.2, 0.1, 0.3), "Advice helps: it saves 20.0 in 100 cases (between 10.0 and 30.0)."),
        ({"undesired": -400}, (-20, -130, -1.5), "Advice harms: it loses 20 a case (between 1.5 and 130)."),
        ({}, (0.01, -0.02, 0.04), "may lose up to 2.0 in 100 cases, or gain up to 4.0."),
    ],
)
def test_the_summary_says_what_the_interval_shows(value, found, said):
    task = Task(name="m", log={"path": "m.csv"}, outcome={"activity": "Lost"}, value=value)
    assert summary(Gain(*found), task).endswith(said)
