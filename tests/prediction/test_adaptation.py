import numpy as np
import pytest

from app.prediction.adaptation import History, adapt
from app.prediction.fit.claims import model_claims
from app.units import DAY


@pytest.fixture(scope="module")
def asked(predictor, unseen_cases):
    """Each case after its third event, with the answer that it got."""
    cases = [case for case in unseen_cases if len(case.trace.events) > 3]
    traces = [case.trace.prefix(3) for case in cases]
    return list(zip(cases, traces, predictor.predict(traces), strict=True))


def histories(asked, slowdown=1, undesired=None):
    return [
        History(
            [answer.evidence],
            case.undesired if undesired is None else undesired,
            answer.evidence.asked_at + slowdown * (case.ended_at - answer.evidence.asked_at),
        )
        for case, _, answer in asked
    ]


def time_coverage(predictor, asked, slowdown):
    claims = model_claims(predictor.predict([trace for _, trace, _ in asked]))
    remaining = np.array([slowdown * (case.ended_at - answer.evidence.asked_at) for case, _, answer in asked])
    return ((claims.low <= remaining) & (remaining <= claims.high)).mean()


def test_feedback_restores_the_coverage_of_a_process_that_slowed_down(predictor, asked):
    past, future = asked[:900], asked[900:]
    adapted = predictor.adapted(adapt(predictor, histories(past, slowdown=2)))
    assert time_coverage(predictor, future, slowdown=2) < 0.87
    assert 0.87 <= time_coverage(adapted, future, slowdown=2) < 0.97


def test_feedback_restores_the_coverage_of_a_class_that_changed(predictor, asked):
    """From now on, cases end badly whatever they look like."""
    adapted = predictor.adapted(adapt(predictor, histories(asked[:900], undesired=True)))
    traces = [trace for _, trace, _ in asked[900:]]
    before, after = (model_claims(each.predict(traces)).may_be_undesired for each in (predictor, adapted))
    assert before.mean() < 0.87 <= after.mean()


def test_short_cases_that_report_first_narrow_nothing(predictor, asked):
    now = asked[0][0].started_at + 10 * DAY
    quick = [each for each in histories(asked, slowdown=0.8) if each.finished_at < now]
    adapted = predictor.adapted(adapt(predictor, quick))
    assert len(quick) > 40
    groups = predictor.calibration.pools
    assert (
        adapted.calibration.cutoffs_of(groups, 0.9) >= predictor.calibration.cutoffs_of(groups, 0.9)
    ).all()


def test_the_state_depends_neither_on_order_nor_on_how_often_a_case_was_asked_about(predictor, asked):
    once = histories(asked[:300])
    repeated = [each._replace(evidence=each.evidence * 3) for each in reversed(once)]
    assert adapt(predictor, repeated) == adapt(predictor, once)
