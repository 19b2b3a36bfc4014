"""The default method on running cases, against the simulator's truth."""

import copy
from statistics import fmean

import pytest

from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.demo.process import DESIRED, POSSIBLE_AFTER, UNDESIRED
from app.demo.simulator import true_risk
from app.eventlog.trace import Event, Trace
from app.prediction.predictor import Predictor
from app.units import DAY
from tests.counterfactuals.checks import names, sent_again, space_of, with_rules

UNHURRIED = Options(budget=60)
WAITING = ("Register", "Check documents", "Request documents", "Check credit", "Send offer")


def running(*activities):
    events = tuple(Event(activity, 1.77e9 + 4 * 3600 * at) for at, activity in enumerate(activities))
    return Trace(events, attributes={"Amount": 9000.0, "Income": 50000.0, "Channel": "web", "Purpose": "car"})


def proposed(explanation):
    return {edit.activity for found in explanation.counterfactuals for edit in found.edits}


@pytest.fixture(scope="module")
def advised(explainer, at_risk):
    return [(trace, explainer.explain(trace, UNHURRIED).counterfactuals) for trace in at_risk]


def test_advice_lowers_the_true_risk(advised):
    firsts = [(trace, found[0]) for trace, found in advised if found]
    assert len(firsts) > 0.6 * len(advised) > 30
    falls = [true_risk(trace) - true_risk(trace._replace(events=first.events)) for trace, first in firsts]
    assert fmean(fall > 0.01 for fall in falls) >= 0.9
    assert fmean(falls) > 0.4


def test_the_past_stays_and_only_controllable_steps_follow(explainer, advised):
    for trace, found in advised:
        for each in found:
            assert each.events[: len(trace.events)] == trace.events
            assert set(names(each)[len(trace.events) :]) <= set(POSSIBLE_AFTER)
            assert not each.conformance.violated
            assert sent_again(explainer, trace, each).probability == each.probability
            assert each.summary.startswith("Do “")
            assert not (each.finished or each.only_give_aways)


@pytest.mark.parametrize(("twice", "allowed"), [(1, 1), (5, 2)])
def test_no_step_is_repeated_more_often_than_nearly_all_training_cases_take_it(explainer, twice, allowed):
    explainer, ids = copy.copy(explainer), explainer.predictor.encoding.activity_ids
    reminder = ids["Send reminder"]
    training = {
        "variants": [(reminder,)] * 20 + [(reminder, reminder)] * twice,
        "follows": [(ids["Send offer"], reminder, 9), (reminder, reminder, 9)],
    }
    explainer.statistics = type(explainer.statistics)(**explainer.statistics.model_dump() | training)
    space = space_of(explainer, running(*WAITING), UNHURRIED)
    assert space.edits(space.variant + (reminder,) * allowed)
    assert space.edits(space.variant + (reminder,) * (allowed + 1)) is None


def test_after_a_silence_the_next_step_comes_after_the_moment_of_asking(explainer):
    trace = running(*WAITING)
    trace = trace._replace(as_of=trace.events[-1].timestamp + DAY)
    first = explainer.explain(trace, UNHURRIED).counterfactuals[0]
    assert first.events[len(WAITING)].timestamp >= trace.as_of
    assert sent_again(explainer, trace, first).probability == first.probability


@pytest.mark.parametrize("horizon", [0, 5])
def test_no_edit_of_the_past_makes_a_silence_go_away(explainer, horizon):
    trace = running("Register", "Check documents", "Check credit", "Send offer")
    trace = trace._replace(as_of=trace.events[-1].timestamp + 18 * DAY)
    explanation = explainer.explain(trace, UNHURRIED._replace(frozen_events=1, horizon=horizon))
    assert explanation.answer.decision != "on_track"
    assert horizon or explanation.none_because.code == "not_found"
    assert all(each.events[-1].timestamp > trace.as_of - DAY for each in explanation.counterfactuals)


def test_a_step_that_would_break_a_rule_for_good_is_never_proposed(demo_bundle, explainer):
    assert "Send reminder" in proposed(explainer.explain(running(*WAITING), UNHURRIED))
    strict = with_rules(demo_bundle, "Not Succession[Send offer, Send reminder]")
    assert "Send reminder" not in proposed(strict.explain(running(*WAITING), UNHURRIED))


def test_a_rule_that_the_past_has_broken_is_reported_and_blocks_nothing(demo_bundle):
    explanation = with_rules(demo_bundle, "Absence[Check credit]").explain(running(*WAITING), UNHURRIED)
    for report in (explanation.conformance, explanation.counterfactuals[0].conformance):
        assert [(each.rule, each.position) for each in report.violated] == [("Absence[Check credit]", 3)]


def test_a_step_that_restates_the_outcome_is_left_out_with_a_warning(explainer):
    options = UNHURRIED._replace(controllable=(DESIRED, "Send reminder", "Send flowers"))
    explanation = explainer.explain(running(*WAITING), options)
    assert proposed(explanation) == {"Send reminder"}
    warnings = {each.code: each.message for each in explanation.answer.warnings}
    assert DESIRED in warnings["controllable_restates_outcome"]
    assert "Send flowers" in warnings["unknown_controllable"]


def test_without_a_list_all_but_endings_and_give_aways_are_assumed_controllable(demo_bundle):
    task = demo_bundle.task
    task = task.model_copy(update={"actions": task.actions.model_copy(update={"controllable": None})})
    explainer = Explainer(demo_bundle.files, task, demo_bundle.part(Predictor))
    explanation = explainer.explain(running(*WAITING), UNHURRIED)
    assert "controllable_assumed" in {each.code for each in explanation.answer.warnings}
    assert proposed(explanation)
    assert proposed(explanation).isdisjoint({DESIRED, *UNDESIRED, *explainer.give_aways})
    assert all(each.summary.startswith("Cases that go on to “") for each in explanation.counterfactuals)


@pytest.mark.parametrize("method", ["search", "revised_plus"])
def test_no_step_is_added_where_no_training_case_takes_it(demo_bundle, explainer, method):
    options, trace = UNHURRIED._replace(method=method), running(*WAITING)
    usual = names(explainer.explain(trace, options).counterfactuals[0])[len(WAITING)]

    ids, statistics = explainer.predictor.encoding.activity_ids, explainer.statistics
    follows = [each for each in statistics.follows if each[:2] != (ids["Send offer"], ids[usual])]
    unseen = Explainer(demo_bundle.files, demo_bundle.task, demo_bundle.part(Predictor))
    unseen.statistics = type(statistics)(**statistics.model_dump() | {"follows": follows})
    found = unseen.explain(trace, options).counterfactuals
    assert found
    assert all(names(each)[len(WAITING)] != usual for each in found)


@pytest.mark.parametrize("method", ["search", "revised_plus"])
def test_a_result_of_give_aways_says_so_and_comes_last(explainer, method):
    """The step that helps most is declared a give-away."""
    explainer, reminder = copy.copy(explainer), explainer.predictor.encoding.activity_ids["Send reminder"]
    explainer.give_aways = frozenset({"Send reminder"})
    explainer.statistics = explainer.statistics.model_copy(update={"give_aways": (reminder,)})
    found = explainer.explain(running(*WAITING), UNHURRIED._replace(method=method, count=20)).counterfactuals
    flags = [set(names(each)[len(WAITING) :]) == {"Send reminder"} for each in found]
    assert flags == sorted(flags) and set(flags) == {False, True}
    assert [each.only_give_aways for each in found] == flags
    assert ["gives the outcome away" in each.summary for each in found] == flags


def test_similar_cases_show_how_a_case_may_go_on(explainer):
    ids = explainer.predictor.encoding.activity_ids
    futures = explainer.statistics.continuations(tuple(ids[each] for each in WAITING), 3)
    assert len(set(futures)) == 3
    assert all(future[-1] == ids[DESIRED] and ids["Send offer"] not in future for future in futures)
