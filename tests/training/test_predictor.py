"""Fitting, on a small process in which the attribute `slow` decides how long a case takes."""

from random import Random

import pytest

from app.predictor.predictor import Predictor
from app.training import committee
from app.training.baseline import Baseline
from app.training.labels import label_cases
from app.training.predictor import fit_predictor
from app.training.prefixes import open_prefixes
from app.training.quality import assess
from tests.cases import DAY, task, trace

DEADLINE = task({"longer_than": "P21D"})
TASK = DEADLINE.model_copy(
    update={"features": DEADLINE.features.model_copy(update={"attributes": ("slow",)})}
)


def cases(seed):
    random = Random(seed)
    traces = [
        trace("abcd", day, gap=random.uniform(8, 9) * DAY if slow else random.uniform(1, 2) * DAY, slow=slow)
        for day in range(300)
        for slow in [random.random() < 0.3]
    ]
    return label_cases(TASK, traces).cases


@pytest.fixture(scope="module", autouse=True)
def brief_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(committee, "ROUNDS", 3)
        yield


@pytest.fixture(scope="module")
def files():
    return fit_predictor(TASK, cases(0))


def report(files, tested):
    baseline = Baseline.fit(open_prefixes(TASK.outcome, cases(0)))
    return assess(Predictor.from_files(files, TASK), baseline, tested)


def test_the_same_seed_gives_the_same_files(files):
    assert fit_predictor(TASK, cases(0)) == files


def test_a_passed_deadline_is_an_observed_outcome(files):
    silent = trace("ab", day=1, slow=False)._replace(as_of=30 * DAY)
    (answer,) = Predictor.from_files(files, TASK).predict([silent])
    assert (answer.probability, answer.decision, answer.reason) == (1, "at_risk", "outcome_observed")


def test_the_report_shows_a_model_that_has_learned_beside_its_baseline(files):
    quality = report(files, cases(1))
    assert quality["outcome"]["auc"] > 0.95 > quality["outcome"]["baseline_auc"]
    assert quality["remaining_time"]["mae"] < quality["remaining_time"]["baseline_mae"]
    assert [band["band"] for band in quality["outcome"]["by_prefix_length"]] == ["1", "2", "3"]


def test_the_report_says_plainly_when_a_model_is_no_better_than_chance(files):
    random = Random(0)
    unrelated = [case._replace(undesired=random.random() < 0.3) for case in cases(1)]
    assert "no better than chance" in report(files, unrelated)["outcome"]["verdict"]
