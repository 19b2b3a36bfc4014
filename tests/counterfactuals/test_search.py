"""The default method on finished cases that are edited whole."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from app.counterfactuals.budget import Budget
from app.counterfactuals.explanation import Options
from app.counterfactuals.search.costs import FINISHED, CostModel
from app.demo.process import DESIRED, REMEDIES, ROUTE
from app.eventlog.trace import Event, Trace
from tests.counterfactuals.checks import edited, names, sent_again, space_of, with_rules

UNHURRIED = Options(budget=60)
STEPS = st.sampled_from([*ROUTE, *REMEDIES.values(), DESIRED, "Scan passport"])


@pytest.fixture(scope="module")
def explainer(by_label):
    return by_label


@pytest.fixture(scope="module")
def explained(explainer, lost):
    pairs = [(trace, explainer.explain(trace, UNHURRIED)) for trace in lost]
    return [(trace, each) for trace, each in pairs if each.answer.decision != "on_track"]


@pytest.fixture(scope="module")
def results(explained):
    return [(trace, found) for trace, each in explained for found in each.counterfactuals]


def test_every_lost_case_gets_a_counterfactual(explained):
    assert len(explained) > 20
    assert all(each.counterfactuals and not each.none_because and not each.truncated for _, each in explained)


def test_results_flip_the_model_with_a_margin_and_are_dense_and_lawful(explainer, results):
    for trace, found in results:
        again = sent_again(explainer, trace, found)
        assert (again.predicted, again.decision) == ("desired", found.decision)
        assert again.probability == found.probability < 0.9 * explainer.predictor.threshold
        assert not explainer.rules.report(trace._replace(events=found.events)).violated
    assert sum(found.density_percentile >= FINISHED.lowest_density for _, found in results) >= 0.9 * len(
        results
    )


def test_a_dense_trace_stays_dense(explainer, explained):
    spaces = [(space_of(explainer, trace, UNHURRIED), each) for trace, each in explained]
    dense = [each for space, each in spaces if space.density([space.variant])[0] >= FINISHED.lowest_density]
    assert dense
    assert all(
        found.density_percentile >= FINISHED.lowest_density
        for each in dense
        for found in each.counterfactuals
    )


def test_no_edit_can_be_taken_back_for_free(explainer, explained):
    for trace, explanation in explained:
        space = space_of(explainer, trace, UNHURRIED)
        costs = CostModel(space, Budget(60))
        for found in explanation.counterfactuals:
            fewer = [
                edited(trace.activities, edits) for edits in combinations(found.edits, len(found.edits) - 1)
            ]
            variants = [tuple(map(space.activities.index, each)) for each in (names(found), *fewer)]
            costs.evaluate(variants)
            assert next(costs.ranked(variants)).variant == variants[0]


def test_no_result_repeats_another_elsewhere_or_with_more_besides(explained):
    def substance(found):
        steps = {("insert" if edit.op == "replace" else edit.op, edit.activity) for edit in found.edits}
        return steps | {("delete", edit.was) for edit in found.edits if edit.op == "replace"}

    pairs = [pair for _, each in explained for pair in combinations(map(substance, each.counterfactuals), 2)]
    assert pairs
    assert all(first - second and second - first for first, second in pairs)


def test_those_on_track_come_first_and_then_the_closest(explained):
    for _, each in explained:
        order = [(found.decision != "on_track", found.distance) for found in each.counterfactuals]
        assert order == sorted(order)


def test_kept_events_keep_their_resource_and_times_stay_in_order(results):
    for trace, found in results:
        removed = {edit.position for edit in found.edits if edit.op in ("delete", "replace")}
        kept = {
            (event.activity, event.resource) for at, event in enumerate(trace.events) if at not in removed
        }
        assert kept <= {(event.activity, event.resource) for event in found.events}
        times = [event.timestamp for event in found.events]
        assert times == sorted(times)


def test_the_same_question_gets_the_same_answer(explainer, explained):
    trace, explanation = explained[0]
    assert explainer.explain(trace, UNHURRIED) == explanation


def test_the_users_rules_are_hard_constraints(demo_bundle, explainer, explained):
    strict = with_rules(demo_bundle, "Absence[Send reminder]\nExistence[Value collateral]", explainer.task)
    for trace, _ in explained[:8]:
        found = strict.explain(trace, UNHURRIED).counterfactuals
        assert found
        assert all("Value collateral" in names(each) and "Send reminder" not in names(each) for each in found)


@settings(max_examples=80)
@given(
    case=st.integers(0, 29),
    noise=st.lists(st.tuples(st.integers(0, 12), STEPS), max_size=3),
    finished=st.booleans(),
    options=st.builds(
        UNHURRIED._replace,
        count=st.integers(1, 6),
        frozen_events=st.integers(0, 8),
        horizon=st.integers(0, 3),
        controllable=st.sets(STEPS, max_size=9).map(lambda some: (*some, DESIRED, "Send reminder")),
    ),
)
def test_any_result_keeps_to_what_was_asked(explainer, lost, case, noise, finished, options):
    activities = list(lost[case].activities)
    for position, activity in noise:
        activities.insert(position, activity)
    trace = Trace(tuple(map(Event, activities)), attributes=lost[case].attributes, finished=finished)
    past = trace.activities[: options.frozen_events]
    lost_rules = {each.rule for each in explainer.rules.report(trace.prefix(len(past))).violated}

    explanation = explainer.explain(trace, options)
    assert bool(explanation.counterfactuals) != bool(explanation.none_because)
    assert len(explanation.counterfactuals) <= options.count
    for found in explanation.counterfactuals:
        again = sent_again(explainer, trace, found)
        assert (again.predicted, again.probability) == ("desired", found.probability)
        assert found.probability < explanation.answer.probability
        assert edited(trace.activities, found.edits) == names(found)
        assert found.distance == Levenshtein.distance(trace.activities, names(found))
        assert names(found)[: len(past)] == past
        assert {name for edit in found.edits for name in edit.activities} <= {*options.controllable}
        assert found.conformance == explainer.rules.report(trace._replace(events=found.events))
        assert {each.rule for each in found.conformance.violated} <= lost_rules
        assert finished or sum(edit.op in ("insert", "replace") for edit in found.edits) <= options.horizon


def test_a_walk_toward_a_variant_leaves_out_what_the_model_does_not_know(explainer, explained):
    trace, _ = explained[0]
    space = space_of(explainer, trace, UNHURRIED)
    assert space.toward((*space.variant, space.known)) == space.variant


def test_the_longest_trace_is_explained(explainer):
    activities = [*ROUTE[:3], *["Request documents"] * 4990, "Check credit", "Send offer", "Draft contract"]
    trace = Trace(tuple(map(Event, (*activities, "Withdrawn"))), finished=True)
    (found,) = explainer.explain(trace, UNHURRIED._replace(count=1)).counterfactuals
    assert sent_again(explainer, trace, found).predicted == "desired"
