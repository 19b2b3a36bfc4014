import numpy as np
import pytest

from app.counterfactuals.variations import Variations
from app.demo.simulator import simulate, true_risk
from app.errors import InvalidTrace
from app.eventlog.trace import Event, Trace
from app.labels.prefixes import open_prefixes
from app.prediction.fit.claims import model_claims
from app.prediction.patterns import band_of
from app.units import DAY

RUNNING = [trace.prefix(2 + number % 6) for number, trace in enumerate(simulate(60, seed=5)[:50])]
LEFT_OUT = {
    "nothing": lambda trace: trace,
    "times": lambda trace: each_event(trace, timestamp=None, start=None),
    "attributes": lambda trace: trace._replace(attributes={}),
    "some attributes": lambda trace: trace._replace(attributes={"Channel": trace.attributes["Channel"]}),
    "all but activities": lambda trace: Trace(tuple(map(Event, trace.activities))),
}


def each_event(trace, **fields):
    return trace._replace(events=tuple(event._replace(**fields) for event in trace.events))


def codes(answer):
    return [warning.code for warning in answer.warnings]


def test_an_answer_does_not_depend_on_its_batch(predictor):
    assert predictor.predict(RUNNING) == [predictor.predict([trace])[0] for trace in RUNNING]


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_every_answer_agrees_with_itself(predictor, coverage):
    for answer in predictor.predict(RUNNING, coverage):
        assert answer.probability_low <= answer.probability <= answer.probability_high
        assert (answer.predicted == "undesired") == (answer.probability >= predictor.threshold)
        assert answer.predicted in answer.prediction_set
        assert (answer.decision == "abstain") == (len(answer.prediction_set) == 2)
        low, high = answer.remaining.conformal
        assert 0 <= low <= answer.remaining.point <= (high or np.inf)


def test_more_coverage_widens_sets_and_intervals_and_leaves_the_profile(predictor):
    for narrow, wide in zip(predictor.predict(RUNNING, 0.6), predictor.predict(RUNNING, 0.95), strict=True):
        assert set(narrow.prediction_set) <= set(wide.prediction_set)
        assert (narrow.remaining.conformal[1] or np.inf) <= (wide.remaining.conformal[1] or np.inf)
        assert (narrow.profile, narrow.remaining.profile) == (wide.profile, wide.remaining.profile)


def test_a_bound_that_the_calibration_cannot_support_is_none(predictor):
    (answer,) = predictor.predict(RUNNING[:1], 0.99999)
    assert answer.remaining.conformal == (0, None)
    assert answer.decision == "abstain"


def test_an_answer_that_is_wide_for_want_of_calibration_cases_says_so(predictor, unseen_cases):
    running = [unseen_cases[0].trace.prefix(2)]
    (usual,), (wide,) = predictor.predict(running), predictor.predict(running, 0.99999)
    (warning,) = set(wide.warnings) - set(usual.warnings)
    assert (warning.code, wide.decision) == ("few_calibration_cases", "abstain")
    assert "neither outcome can be ruled out and the remaining time has no bound" in warning.message
    assert warning.code not in dict(usual.warnings)


def test_the_probability_follows_the_true_risk(predictor, unseen_cases):
    traces = [prefix.trace for prefix in open_prefixes(predictor.task.outcome, unseen_cases[::5])]
    probability = model_claims(predictor.predict(traces)).probability
    assert np.abs(probability - list(map(true_risk, traces))).mean() < 0.08


@pytest.mark.parametrize("left_out", LEFT_OUT)
def test_coverage_holds_for_each_class_in_each_band_whatever_is_left_out(predictor, unseen_cases, left_out):
    case, traces, undesired, remaining = zip(
        *open_prefixes(predictor.task.outcome, unseen_cases), strict=True
    )
    claims = model_claims(predictor.predict(list(map(LEFT_OUT[left_out], traces))))
    undesired, bands = np.array(undesired), band_of(np.array([len(trace.events) for trace in traces]))
    in_time = (claims.low <= remaining) & (remaining <= claims.high)
    for covered, concerned in (
        (claims.may_be_undesired, undesired),
        (claims.may_be_desired, ~undesired),
        (in_time, True),
    ):
        for band in np.unique(bands):
            rows = concerned & (bands == band)
            if cases := len(np.unique(np.array(case)[rows])):
                # Both the calibration and this sample have their sampling error.
                assert covered[rows].mean() > 0.9 - 3 * np.sqrt(2 * 0.9 * 0.1 / cases)


def test_what_is_left_out_is_named(predictor):
    (answer,) = predictor.predict([LEFT_OUT["all but activities"](RUNNING[0])])
    assert codes(answer) == ["missing_times", "missing_resources", "missing_attributes"]


def test_attributes_that_are_left_out_beside_others_are_named(predictor):
    (answer,) = predictor.predict([RUNNING[0]._replace(attributes={"Amount": 9e3, "Channel": "web"})])
    assert codes(answer) == ["missing_attributes"]
    assert "'Income', 'Purpose'" in answer.warnings[0].message


def test_a_silent_case_grows_riskier(predictor):
    smooth = [trace for trace in RUNNING if true_risk(trace) < 0.3]
    silent = [trace._replace(as_of=trace.events[-1].timestamp + 6 * DAY) for trace in smooth]
    before, after = (model_claims(predictor.predict(traces)).probability for traces in (smooth, silent))
    assert (after > before + 0.1).mean() > 0.9


def test_a_question_a_second_after_an_event_is_one_at_the_event(predictor):
    prompt = [trace._replace(as_of=trace.events[-1].timestamp + 1) for trace in RUNNING]
    at_once, later = (
        [each.evidence.pattern_and_band for each in predictor.predict(each)] for each in (RUNNING, prompt)
    )
    assert at_once == later


def test_an_outcome_that_has_occurred_is_certain(predictor):
    (answer,) = predictor.predict([Trace((Event("Register"), Event("Withdrawn")))])
    assert (answer.probability, answer.decision, answer.reason) == (1, "at_risk", "outcome_observed")


def test_a_finished_case_has_no_time_left(predictor):
    assert predictor.predict([RUNNING[0]._replace(finished=True)])[0].remaining.conformal == (0, 0)


@pytest.mark.parametrize(("activities", "reason"), [([], "missing_inputs"), ("xy", "unknown_activities")])
def test_a_trace_that_cannot_be_read_gets_an_abstention(predictor, activities, reason):
    (answer,) = predictor.predict([Trace(tuple(map(Event, activities)))])
    assert (answer.decision, answer.reason, answer.profile) == ("abstain", reason, "high")
    assert answer.events_used == len(activities)


def test_an_unseen_category_is_named(predictor):
    (answer,) = predictor.predict(
        [RUNNING[0]._replace(attributes={**RUNNING[0].attributes, "Channel": "pigeon"})]
    )
    assert codes(answer) == ["unknown_category"]
    assert "pigeon" in answer.warnings[0].message


def test_text_in_place_of_a_number_is_refused_by_name(predictor):
    with pytest.raises(InvalidTrace, match="Amount"):
        predictor.predict([RUNNING[0]._replace(attributes={"Amount": "plenty"})])


def test_an_edited_trace_is_scored_as_it_would_be_if_sent(predictor):
    trace, added = RUNNING[3], len(RUNNING[3].events) + predictor.encoding.activity_ids["Call customer"]
    candidates = np.array([[0, 1, 2, 3, 4, added], [0, 2, 1, 4, -1, -1], [added, 3, -1, -1, -1, -1]])
    variations = Variations(predictor, trace)
    sent = predictor.predict([variations.trace(candidate) for candidate in candidates])
    assert variations.risk(candidates).probability == pytest.approx(model_claims(sent).probability, abs=1e-5)
