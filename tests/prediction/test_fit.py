"""Fitting, on a small process in which the attribute `slow` decides how long a case takes."""

from random import Random

import numpy as np
import pytest

from app.bundle.parts import Parts
from app.eventlog.case import Case
from app.labels.labelling import label_cases
from app.prediction.fit import committee
from app.prediction.fit.baseline import STORED_BASELINE, BoostedBaseline
from app.prediction.fit.claims import model_claims
from app.prediction.fit.examples import Examples
from app.prediction.fit.fitter import fit_predictor
from app.prediction.fit.held_out import CalibrationSample
from app.prediction.fit.quality import assess
from app.prediction.predictor import Predictor
from app.training.verdict import with_verdict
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
    predictor = Parts(TASK, files).part(Predictor)
    stored = BoostedBaseline.fit(predictor.encoding, TASK.outcome, cases(0)).model_dump_json()
    quality = assess(predictor, STORED_BASELINE.validate_json(stored), tested)
    return with_verdict({**quality, "processing_time": None})


def test_the_same_seed_gives_the_same_files(files):
    assert fit_predictor(TASK, cases(0)) == files


def remaining_days_after_one_step(traces):
    predictor = Parts(TASK, fit_predictor(TASK, label_cases(TASK, traces).cases)).part(Predictor)
    return model_claims(predictor.predict([trace("a", day=600, slow=False)])).remaining.item() / DAY


def test_the_remaining_time_follows_the_pace_of_the_latest_cases():
    """The last quarter takes 9 days in place of 4.5. Even by the network's own weights it is a minority."""
    gaps = [1.5] * 450 + [3] * 150
    traces = [trace("abcd", day, gap=gap * DAY, slow=False) for day, gap in enumerate(gaps)]
    assert remaining_days_after_one_step(traces) == pytest.approx(9, abs=1)


def test_the_late_starters_of_a_short_log_are_not_taken_for_a_quicker_pace():
    """One case in four takes 6 days and the others 30, but the log ends on day 50."""
    starts_and_gaps = [(at / 12, 10 if at % 4 else 2) for at in range(600)]
    traces = [
        trace("abcd", day, gap=gap * DAY, slow=False) for day, gap in starts_and_gaps if day + 3 * gap < 50
    ]
    assert remaining_days_after_one_step(traces) > 15


def test_a_passed_deadline_is_an_observed_outcome(files):
    silent = trace("ab", day=1, slow=False)._replace(as_of=30 * DAY)
    (answer,) = Parts(TASK, files).part(Predictor).predict([silent])
    assert (answer.probability, answer.decision, answer.reason) == (1, "at_risk", "outcome_observed")


def test_the_report_shows_a_model_that_has_learned_beside_its_baseline(files):
    quality = report(files, cases(1))
    outcome, time = quality["outcome"], quality["remaining_time"]
    assert min(outcome["auc"], outcome["baseline_auc"]) > 0.95
    assert min(outcome["baseline_coverage_desired"], outcome["baseline_coverage_undesired"]) > 0.87
    assert max(time["mae"], time["baseline_mae"]) < 2 * DAY
    assert time["baseline_coverage"] == pytest.approx(0.9, abs=0.07)
    assert [band["band"] for band in quality["outcome"]["by_prefix_length"]] == ["1", "2", "3"]


def test_the_report_says_plainly_when_a_model_is_no_better_than_chance(files):
    random = Random(0)
    unrelated = [case._replace(undesired=random.random() < 0.3) for case in cases(1)]
    assert "no better than chance" in report(files, unrelated)["outcome"]["verdict"]


def test_a_case_that_never_finished_counts_for_the_outcome_and_not_for_the_time(files):
    finished = cases(1)
    stuck = finished[0]._replace(trace=trace("ab", slow=False), undesired=True, ended_at=None)
    before, after = report(files, finished), report(files, [*finished, stuck])
    assert after["remaining_time"] == pytest.approx(before["remaining_time"])
    assert after["outcome"]["brier"] > before["outcome"]["brier"]


def test_an_open_case_teaches_its_silence_up_to_the_deadline_and_no_remaining_time(files):
    stuck = Case(trace("a")._replace(as_of=21 * DAY), True, None)
    examples = Examples(Parts(TASK, files).part(Predictor).encoding, TASK.outcome, [stuck, *cases(0)])
    batch = examples.batch(np.zeros(20, int), np.random.default_rng(0))
    assert 15 * DAY < batch.moments.silence.max() <= 21 * DAY
    assert np.isnan(batch.remaining).all()


def test_silences_calibrate_the_risk_by_how_long_they_last(files):
    """One case in twenty is late, and those hold two thirds of the time spent waiting."""
    waits = [trace("ab", day, gap=(1 if day % 20 else 38) * DAY, slow=False) for day in range(2000)]
    encoding = Parts(TASK, files).part(Predictor).encoding
    examples = Examples(encoding, TASK.outcome, label_cases(TASK, waits).cases)
    batches = CalibrationSample(examples, np.random.default_rng(0)).batches
    silent = [batch.only(batch.moments.silence > 0) for batch in batches]
    late = np.concatenate([examples.undesired[batch.case] for batch in silent])
    assert late.mean() < 0.3
    assert np.average(late, weights=np.concatenate([batch.weight for batch in silent])) > 0.45
