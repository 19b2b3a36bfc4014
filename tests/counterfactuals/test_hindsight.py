"""A finished case is explained as it stood before its ending."""

import copy

import pytest

from app.bundle.parts import Parts
from app.counterfactuals.edits import Delete
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.counterfactuals.factual import before_ending
from app.demo.process import POSSIBLE_AFTER
from app.eventlog.task import LogSource, Task
from app.eventlog.trace import Event, Trace
from app.units import HOUR
from tests.counterfactuals.checks import names, new_unseen_transitions, sent_again, space_of

UNHURRIED = Options(budget=60)
STRETCHED = (
    "Register",
    "Check documents",
    "Check credit",
    "Flag affordability",
    "Send offer",
    "Draft contract",
    "Final review",
)
REJECTED, LABEL = {"activity": "x"}, {"attribute": "label", "equals": "bad"}
LATE = {"longer_than": "PT2H"}


def finished(activities):
    return Trace(tuple(map(Event, activities)), finished=True)


@pytest.mark.parametrize(
    ("outcome", "finishing", "activities", "kept"),
    [
        (REJECTED, (), "abxc", "ab"),
        (REJECTED, ("f",), "afbx", "afb"),
        (REJECTED, ("f",), "agbggx", "agb"),
        (REJECTED, ("f",), "abc", "abc"),
        (LABEL, ("f",), "abfc", "ab"),
        (LATE, ("f",), "abcdf", "abc"),
        (LATE, (), "abcd", "abc"),
    ],
)
def test_the_ending_is_left_off(outcome, finishing, activities, kept):
    """Events are an hour apart, and g gives the outcome away."""
    task = Task(name="t", log=LogSource(path="log.csv", finished_when=finishing), outcome=outcome)
    trace = Trace(tuple(Event(each, at * HOUR) for at, each in enumerate(activities)), finished=True)
    assert before_ending(task, trace, {"g"}) == Trace(trace.events[: len(kept)])


@pytest.mark.parametrize(("times", "kept"), [((0, 90.1, 90.2), 1), ((0, 80, 90), 2), ((0, HOUR, HOUR), 2)])
def test_a_step_written_in_the_same_second_is_part_of_the_ending(times, kept):
    task = Task(name="t", log=LogSource(path="log.csv"), outcome=REJECTED)
    trace = Trace(tuple(map(Event, "abx", times, strict=True)), finished=True)
    assert before_ending(task, trace, ()).events == trace.events[:kept]


def test_a_step_that_ends_a_case_for_good_finishes_it(demo_bundle):
    task = demo_bundle.task
    log = task.log.model_copy(update={"ends_at": "finish"})
    explainer = Parts(task.model_copy(update={"log": log}), demo_bundle.files).part(Explainer)
    trace = finished([*STRETCHED, "Declined"])
    found = explainer.explain(trace._replace(finished=False), UNHURRIED).counterfactuals
    assert found
    assert found == explainer.explain(trace, UNHURRIED).counterfactuals


@pytest.mark.parametrize("attributes", [{}, {"label": "bad"}])
def test_a_case_that_only_a_label_ends_is_edited_whole(by_label, attributes):
    explanation = by_label.explain(finished(STRETCHED)._replace(attributes=attributes), UNHURRIED)
    assert (explanation.answer.reason == "outcome_observed") == bool(attributes)
    first = explanation.counterfactuals[0]
    assert first.finished
    assert "Approved" in names(first)


@pytest.mark.parametrize("method", ["search", "revised_plus"])
@pytest.mark.parametrize("ending", [("Declined",), ("Withdrawn",)])
def test_the_remedy_is_the_step_that_was_missed(explainer, method, ending):
    trace = finished((*STRETCHED, *ending))
    found = explainer.explain(trace, UNHURRIED._replace(method=method)).counterfactuals
    assert "Extend term" in names(found[0])
    for each in found:
        assert not each.finished
        assert {name for edit in each.edits for name in edit.activities} <= set(POSSIBLE_AFTER)
        assert sent_again(explainer, trace, each).probability == each.probability
        (before,) = explainer.predictor.predict([trace.prefix(len(STRETCHED))])
        assert each.summary.endswith(f"not {before.probability:.0%}.")


def test_most_lost_cases_are_told_of_a_remedy_and_the_rest_were_not_foreseen(explainer, lost):
    explanations = [explainer.explain(trace, UNHURRIED) for trace in lost]
    assert sum(bool(each.counterfactuals) for each in explanations) >= 18
    for trace, explanation in zip(lost, explanations, strict=True):
        (before,) = explainer.predictor.predict([trace._replace(finished=False)])
        if before.predicted == "desired":
            assert explanation.none_because.code == "not_foreseen"
        for each in explanation.counterfactuals:
            assert "Approved" not in names(each)
            assert not new_unseen_transitions(explainer, trace, each)


def test_a_typical_result_mends_the_trace_and_adds_no_ending(explainer):
    steps = (*STRETCHED[:2], "Request documents", "Check credit", *STRETCHED[4:])
    trace = finished((*steps[:3], "Register", *steps[3:], "Withdrawn"))
    options = UNHURRIED._replace(typical=True, controllable=("Register", "Send reminder"))
    first = explainer.explain(trace, options).counterfactuals[0]
    assert "Send reminder" in names(first)
    assert tuple(name for name in names(first) if name != "Send reminder") == steps


def test_without_a_list_no_mandatory_step_and_no_measurement_is_left_out(explainer):
    explainer, task = copy.copy(explainer), explainer.task
    explainer.task = task.model_copy(
        update={"actions": task.actions.model_copy(update={"controllable": None})}
    )
    steps = (*STRETCHED, "Call customer")

    def may_leave_out_last(steps, **attributes):
        events = (*map(Event, steps[:-1]), Event(steps[-1], attributes=attributes), Event("Withdrawn"))
        space = space_of(explainer, Trace(events, finished=True), UNHURRIED)
        return space.edits(space.variant[:-1]) == [Delete(len(steps) - 1, steps[-1])]

    assert may_leave_out_last(steps)
    assert not may_leave_out_last(steps, Income=900.0)
    assert not may_leave_out_last(STRETCHED)
