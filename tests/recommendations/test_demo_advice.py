"""The demo's bundle, judged by the simulator's truth."""

import numpy as np
import pytest

from app.bundle.parts import Parts
from app.declare.decl import parse_decl
from app.declare.stored import RULES_FILE, STORED_RULES
from app.demo.simulator import simulate, true_gain
from app.eventlog.trace import Event, Trace
from app.prediction.predictor import Predictor
from app.recommendations.fit.fitter import RecommendationFitter
from app.recommendations.recommender import advise
from app.units import DAY, HOUR

TROUBLED = ("Register", "Check documents", "Request documents", "Check credit", "Send offer")
SMOOTH = ("Register", "Check documents", "Check credit", "Send offer")
OPENED = 1_772_442_000


def case(*activities, channel="web", silence=0):
    events = tuple(Event(activity, OPENED + index * HOUR) for index, activity in enumerate(activities))
    attributes = {"Amount": 12000.0, "Income": 52000.0, "Channel": channel, "Purpose": "car"}
    return Trace(events, attributes=attributes, as_of=events[-1].timestamp + silence)


def ask(bundle, *traces):
    return advise(bundle, traces, bundle.part(Predictor).predict(traces))


def offered(advice):
    return {option.activity for option in advice.options}


@pytest.fixture(scope="module")
def unseen(demo_bundle):
    cases = [trace for trace in simulate(300, seed=7) if trace.finished]
    moments = [trace.prefix(length) for trace in cases for length in range(1, len(trace.events))]
    return list(zip(moments, ask(demo_bundle, *moments), strict=True))


def test_what_is_recommended_truly_helps(unseen):
    advised = [(trace, advice.recommendation) for trace, advice in unseen if advice.recommendation]
    gains = np.array([true_gain(trace, option.activity, option.resource) for trace, option in advised])
    assert len(gains) > len(unseen) / 6
    assert gains.mean() > 0.25
    assert (gains <= 0.005).mean() < 0.03


def test_no_sentence_contradicts_the_advice_or_its_own_figures(unseen):
    for _, advice in unseen:
        for option in advice.options:
            assert advice.recommendation or "does better" not in option.summary
            assert "than usual: the risk stays" not in option.summary


def test_intervals_hold_the_true_gain(unseen):
    holds = [
        option.gain_low <= true_gain(trace, option.activity, option.resource) <= option.gain_high
        for trace, advice in unseen
        for option in advice.options
    ]
    assert np.mean(holds) > 0.87


def test_no_option_promises_more_than_the_risk_allows(demo_bundle, unseen):
    answers = demo_bundle.part(Predictor).predict([trace for trace, _ in unseen])
    risk, least, most, low, gain, high, after = np.array(
        [
            (*answer[:3], option.gain_low, option.gain, option.gain_high, option.probability)
            for answer, (_, advice) in zip(answers, unseen, strict=True)
            for option in advice.options
        ]
    ).T
    assert np.diff([least - 1, low, gain, high, most], axis=0).min() > -1e-5
    assert ((after >= 0) & (after <= 1)).all()
    assert after == pytest.approx(risk - gain, abs=1e-5)


def test_a_recommended_step_is_credible_and_among_the_options(unseen):
    for _, (options, recommendation, none_because, _) in unseen:
        assert (recommendation is None) != (none_because is None)
        assert list(options) == sorted(options, key=lambda option: -option.gain)
        if recommendation and recommendation.kind == "do":
            assert recommendation in options
            assert recommendation.gain_low > 0


@pytest.mark.parametrize(
    ("trace", "remedy"),
    [
        (case(*TROUBLED), "Send reminder"),
        (case(*SMOOTH, "Receive objection", channel="broker"), "Lower rate"),
        (case(*SMOOTH, silence=5 * DAY), "Call customer"),
        (case(*SMOOTH), None),
        (case(*TROUBLED, "Send reminder"), None),
    ],
)
def test_a_concern_gets_its_own_remedy_once(demo_bundle, trace, remedy):
    (advice,) = ask(demo_bundle, trace)
    assert (advice.recommendation and advice.recommendation.activity) == remedy


def test_the_better_clerk_is_chosen_only_where_it_matters(demo_bundle):
    start = "Register", "Verify identity"
    web, branch = ask(demo_bundle, case(*start), case(*start, channel="branch"))
    assert web.recommendation[1:3] == ("Check documents", "Clerk 1")
    assert branch.recommendation is None
    assert web.next[0].activity == "Check documents"


def test_a_step_is_offered_only_where_cases_had_the_choice(demo_bundle):
    early, late = ask(demo_bundle, case("Register", "Check documents"), case(*SMOOTH))
    assert offered(late) - offered(early) >= {"Extend term", "Lower rate"}
    assert "Check documents" not in offered(late)


@pytest.mark.parametrize(
    ("rule", "allowed"),
    [
        ("Not Succession[Send offer, Send reminder] | | |", False),
        ("Absence[Send reminder] |A.Amount > 10000 |", False),
        ("Absence[Send reminder] |A.Amount > 20000 |", True),
        ("Absence[Request documents] | |", True),
    ],
)
def test_an_option_may_break_no_further_rule(demo_bundle, rule, allowed):
    files = {**demo_bundle.files, RULES_FILE: STORED_RULES.dump_json(parse_decl(rule))}
    (advice,) = ask(Parts(demo_bundle.task, files), case(*TROUBLED))
    assert ("Send reminder" in offered(advice)) == allowed


def test_each_case_of_a_batch_gets_its_own_answer(demo_bundle):
    traces = (
        case(*TROUBLED, "Withdrawn"),
        case(*SMOOTH, "Approved")._replace(finished=True, may_resume=True),
        case("X", "Y"),
        case(*TROUBLED),
    )
    *closed, helped = ask(demo_bundle, *traces)
    assert [each.none_because.code for each in closed] == [
        "outcome_observed",
        "finished",
        "unknown_activities",
    ]
    assert not any(each.options for each in closed)
    assert helped.recommendation.gain == pytest.approx(
        ask(demo_bundle, traces[-1])[0].recommendation.gain, abs=1e-4
    )


def test_the_report_undoes_choice_by_need(demo_bundle):
    risk = {each["name"]: each["risk"] for each in demo_bundle.quality["recommendations"]["actions"]}
    escalate, survey = risk["“Escalate”"], risk["“Send survey”"]
    assert escalate["adjusted_high"] < 0 < escalate["raw"]
    assert survey["raw"] < -0.05
    assert abs(survey["adjusted"]) < 0.03
    assert any("“Escalate”" in line for line in RecommendationFitter().describe(demo_bundle.quality))
