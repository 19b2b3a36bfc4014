"""Feedback corrects the probability. Each simulated case starts an hour after the one before."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from app.prediction.adaptation import History, adapt
from app.prediction.answer import Evidence
from app.store.database import Database
from app.units import HOUR
from app.verification.verdict import Result, verify
from tests.api.traces import AT_RISK, SMOOTH, answer, events_of, trace
from tests.servers import Server, eventually

PATTERN = 7


def risk(predictor, logits):
    return predictor.calibration.probability(logits, np.full(len(logits), PATTERN))


def process(predictor, cases, shift, seed=0):
    """Each case's logit and outcome, where the true log odds are `shift` above the model's."""
    random = np.random.default_rng(seed)
    logits = random.normal(-1, 1.5, cases)
    return logits, random.random(cases) < expit(logit(risk(predictor, logits)) + shift)


def fed(predictor, *feedback, **options):
    return predictor.adapted(adapt(predictor, histories_of(predictor, *feedback, **options)))


def histories_of(predictor, logits, undesired, reported=None, lasts=None):
    """By default, long after the last of the cases began."""
    lasts = (
        np.full(len(logits), len(logits) * HOUR + predictor.encoding.horizon * 2) if lasts is None else lasts
    )
    return [
        History(
            [Evidence(f"{PATTERN}/0", logits[at], at * HOUR, at * HOUR, None, None, None)],
            *(
                (bool(undesired[at]), at * HOUR + lasts[at])
                if reported is None or reported[at]
                else (None, None)
            ),
        )
        for at in range(len(logits))
    ]


@pytest.mark.parametrize("shift", [-2, -0.7, 0, 0.7, 2])
def test_mean_risk_follows_a_shifted_base_rate(predictor, shift):
    adapted = fed(predictor, *process(predictor, 1000, shift))
    logits, undesired = process(predictor, 20_000, shift, seed=1)
    assert risk(adapted, logits).mean() == pytest.approx(undesired.mean(), abs=0.03)


def test_it_takes_200_settled_cases(predictor):
    logits, undesired = process(predictor, 200, 2)
    assert (risk(fed(predictor, logits[1:], undesired[1:]), logits) == risk(predictor, logits)).all()
    assert risk(fed(predictor, logits, undesired), logits).mean() == pytest.approx(
        undesired.mean(), abs=0.002
    )


def test_good_cases_that_report_first_do_not_lower_the_risk(predictor):
    logits, undesired = process(predictor, 3000, 0)
    lasts = np.where(undesired, 0.9 * predictor.encoding.horizon, HOUR)
    adapted = fed(predictor, logits, undesired, np.arange(3000) * HOUR + lasts < 3000 * HOUR, lasts)
    assert risk(adapted, logits).mean() == pytest.approx(undesired.mean(), abs=0.03)


@pytest.mark.parametrize("only", [True, False])
def test_a_team_that_reports_one_outcome_alone_moves_the_risk_little(predictor, only):
    logits, undesired = process(predictor, 1000, 0.2)
    adapted = fed(predictor, logits, undesired, reported=undesired == only)
    assert risk(adapted, logits).mean() == pytest.approx(undesired.mean(), abs=0.06)


def test_a_rare_outcome_that_goes_unreported_keeps_its_risk(predictor):
    logits = np.random.default_rng(0).normal(-4.2, 1.2, 1000)
    undesired = np.random.default_rng(1).random(1000) < risk(predictor, logits)
    adapted = fed(predictor, logits, undesired, reported=~undesired)
    assert risk(adapted, logits).mean() > 0.99 * min(risk(predictor, logits).mean(), undesired.mean())


def test_the_threshold_moves_with_the_risks_but_never_above_even_odds(predictor):
    logits, undesired = process(predictor, 1000, -1)
    lower, higher = fed(predictor, logits, undesired), fed(predictor, *process(predictor, 1000, 3))
    before, after = (risk(each, logits) >= each.threshold for each in (predictor, lower))
    assert (before == after).mean() > 0.995
    assert lower.threshold < predictor.threshold < higher.threshold == 0.5


@pytest.mark.parametrize(("shift", "stays"), [(2, True), (-1, False)])
def test_a_capped_threshold_falls_only_once_the_base_rate_is_under_it(predictor, shift, stays):
    capped = predictor.adapted({})
    capped.trained = replace(predictor.trained, threshold=0.5)
    logits, undesired = process(predictor, 1000, shift)
    assert (fed(capped, logits, undesired).threshold == 0.5) == stays


def test_a_state_means_the_same_whichever_states_came_before_it(predictor):
    """A worker adapts what it serves, while a restart or an audit begins from the bundle."""
    logits, undesired = process(predictor, 1000, -1)
    served, histories = fed(predictor, logits, undesired), histories_of(predictor, logits, undesired)
    state = adapt(predictor, histories)
    assert adapt(served, histories) == state
    assert (risk(served.adapted(state), logits) == risk(served, logits)).all()
    forgotten = served.adapted(adapt(served, []))
    assert forgotten.threshold == predictor.threshold
    assert (risk(forgotten, logits) == risk(predictor, logits)).all()


def test_a_server_corrects_its_risks_and_both_answers_can_be_verified(demo_models):
    with Server(demo_models) as server:
        client = server.client
        cases = [trace([AT_RISK, SMOOTH][number % 2], case_id=str(number)) for number in range(200)]
        before = answer(client.post("/predict", json=trace(what_if=True)))
        answer(client.post("/events", json={"events": events_of("open", SMOOTH)}))

        def listed_risk():
            return sum(item["probability"] for item in answer(client.get("/cases?q=open"))["items"])

        listed_before = eventually(listed_risk)
        asked = answer(client.post("/predict/batch", json={"traces": cases}))["results"]
        assert np.mean([each["probability"] for each in asked]) < 0.7
        for number in range(200):
            outcome = "undesired" if number < 170 else "desired"
            report = {"case_id": str(number), "outcome": outcome, "finished_at": "2026-12-02"}
            answer(client.post("/outcomes", json=report))
        eventually(lambda: answer(client.get("/models/demo"))["threshold"] == 0.5)
        after = [answer(client.post("/predict", json=each | {"what_if": True})) for each in cases[:2]]
        assert np.mean([each["probability"] for each in after]) == pytest.approx(0.85, abs=0.005)
        eventually(lambda: listed_risk() > listed_before + 1e-3, seconds=20)
        server.stop()
        with closing(Database(server.settings["database_url"])) as database:
            assert {verify(database, each["request_id"]).result for each in (before, after[0])} == {
                Result.MATCHES
            }
