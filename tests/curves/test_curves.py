from statistics import fmean

import pytest

from app.bundle.parts import Parts
from app.curves.case_features import case_features
from app.curves.fit import fit_curves
from app.curves.model import Curves
from app.demo.simulator import simulate
from app.errors import InvalidTrace, Unsupported
from app.eventlog.case import Case
from app.eventlog.trace import Event, Trace
from app.prediction.predictor import Predictor
from app.processing_time.model import ProcessingTime

TRACES = simulate(12, seed=7)
RUNNING, STEP = TRACES[0].prefix(3), TRACES[0].events[3]._replace(timestamp=None)


@pytest.fixture
def ice(demo_bundle):
    def curve(feature, target="outcome", trace=RUNNING, **options):
        return demo_bundle.part(Curves).ice(trace, feature, target, demo_bundle, **{"step": STEP, **options})

    return curve


def own_point(curve):
    return next(point for point in curve.points if point.value == curve.current)


def test_every_curve_passes_through_the_cases_own_prediction(demo_bundle, ice):
    (answer,) = demo_bundle.part(Predictor).predict([RUNNING])
    expected = {
        "outcome": answer.probability,
        "remaining_time": answer.remaining.point,
        "processing_time": demo_bundle.part(ProcessingTime).estimate(RUNNING, STEP).point,
    }
    assert set(demo_bundle.part(Curves).features) == set(expected)
    for target, features in demo_bundle.part(Curves).features.items():
        assert {"Amount", "Channel", "activity", "resource"} <= set(features)
        for feature in features:
            assert own_point(ice(feature, target)).prediction == pytest.approx(expected[target], rel=1e-3)


def test_a_point_is_the_answer_for_the_edited_trace(demo_bundle, ice):
    point = ice("Amount", coverage=0.8).points[-1]
    edited = RUNNING._replace(attributes={**RUNNING.attributes, "Amount": point.value})
    (answer,) = demo_bundle.part(Predictor).predict([edited], 0.8)
    assert point.credible == pytest.approx((answer.probability_low, answer.probability_high), abs=1e-4)
    assert (point.prediction_set, point.profile) == (answer.prediction_set, answer.profile)


def test_setting_an_attribute_leaves_its_earlier_values_alone(demo_bundle):
    trace = Trace(tuple(Event("Register", attributes={"Amount": amount}) for amount in (1, 2, 2)))
    changed = case_features(demo_bundle.part(Predictor).encoding)["Amount"].set(trace, 9)
    assert [event.attributes["Amount"] for event in changed.events] == [1, 9, 9]


def test_partial_dependence_is_the_mean_of_the_ice_curves(demo_bundle, ice):
    # A case of two events has only one running prefix, so the subjects are known.
    cases = [Case(trace._replace(events=trace.events[:2]), False, None) for trace in TRACES]
    curves = Parts(
        demo_bundle.task, fit_curves(demo_bundle.task, cases, demo_bundle.part(Predictor), None)
    ).part(Curves)
    for point in curves.pdp("Channel", "outcome").points:
        each = [ice("Channel", trace=trace.prefix(1)).points for trace in TRACES]
        same = [other for points in each for other in points if other.value == point.value]
        assert point.prediction == pytest.approx(fmean(other.prediction for other in same), abs=1e-4)
        assert point.profile_shares["low"] == pytest.approx(fmean(other.profile == "low" for other in same))
    with pytest.raises(Unsupported, match="processing_time"):
        curves.pdp("Channel", "processing_time")


def test_the_curves_find_what_the_demo_planted(demo_bundle):
    silence = demo_bundle.part(Curves).pdp("silence_seconds", "outcome").points
    assert silence[-1].prediction > silence[0].prediction
    channels = demo_bundle.part(Curves).pdp("Channel", "processing_time").points
    widths = {point.value: point.quantiles[1] - point.quantiles[0] for point in channels}
    assert widths["broker"] > widths["web"]


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        ({"feature": "Colour"}, "'Colour' is not a feature.*'Amount'"),
        ({"feature": "Income", "target": "processing_time"}, "'Income' is not a feature"),
        ({"feature": "Amount", "target": "processing_time", "step": None}, "next"),
        ({"feature": "silence_seconds", "trace": Trace((Event("Register"),))}, "timestamps"),
        ({"feature": "silence_seconds", "trace": RUNNING._replace(finished=True)}, "running"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(ice, asked, named):
    with pytest.raises(Unsupported, match=named):
        ice(**asked)


def test_text_in_the_varied_number_is_refused(ice):
    with pytest.raises(InvalidTrace, match="Amount"):
        ice("Amount", trace=RUNNING._replace(attributes={"Amount": "much"}))
