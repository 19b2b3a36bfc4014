"""`typical` also mends the steps of the trace itself that no training case shows."""

from itertools import product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from app.counterfactuals.budget import Budget
from app.counterfactuals.explanation import Options
from app.counterfactuals.log_statistics import unseen_transitions
from app.counterfactuals.search.costs import TYPICAL, CostModel
from app.counterfactuals.search.smoothing import smoothed
from app.demo.process import ROUTE
from app.eventlog.trace import Event, Trace
from tests.counterfactuals.checks import names, sent_again, space_of

MENDING = Options(budget=60, typical=True)
STEPS = [*ROUTE, "Send reminder", "Scan passport", "Scan payslip"]


@pytest.fixture(scope="module")
def explainer(by_label):
    return by_label


def unseen(explainer, activities):
    statistics, ids = explainer.statistics, explainer.predictor.encoding.ids_of(activities)
    return unseen_transitions(statistics.rarity, statistics.with_edges([ids], finished=True))[0]


def smooth(explainer, activities, options):
    trace = Trace(tuple(map(Event, activities)), finished=True)
    space = space_of(explainer, trace, options)
    return [space.activities[each] for each in smoothed(CostModel(space, Budget(60)))]


@pytest.fixture(scope="module")
def jumbled(explainer, lost):
    """Lost cases with an early step done twice, out of turn."""
    traces = [
        Trace(
            tuple(map(Event, (*each.activities[:3], "Register", *each.activities[3:]))),
            finished=True,
            may_resume=True,
        )
        for each in lost[:12]
    ]
    answers = explainer.predictor.predict(traces)
    return [trace for trace, answer in zip(traces, answers, strict=True) if answer.predicted == "undesired"]


def test_a_typical_result_holds_no_unseen_step_and_flips_the_model(explainer, jumbled):
    assert len(jumbled) > 5
    for trace in jumbled:
        first = explainer.explain(trace, MENDING).counterfactuals[0]
        assert unseen(explainer, trace.activities) > unseen(explainer, names(first)) == 0
        assert first.density_percentile >= TYPICAL.lowest_density
        assert sent_again(explainer, trace, first).predicted == "desired"


@settings(max_examples=25)
@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=8))
def test_no_single_edit_makes_a_smoothed_trace_cheaper(explainer, activities):
    def cost(variant):
        return Levenshtein.distance(activities, variant) + TYPICAL.unseen * unseen(explainer, variant)

    best = smooth(explainer, activities, MENDING)
    places = product(range(len(best)), [[], *([step] for step in ROUTE)])
    others = [activities, *(best[:at] + step + best[at + 1 :] for at, step in places)]
    assert cost(best) <= min(map(cost, others))


@settings(max_examples=50)
@example(["Register", "Scan passport", "Check documents", "Scan payslip"], 0, {*STEPS[:-1]})
@given(
    st.lists(st.sampled_from(STEPS), min_size=1, max_size=8),
    st.integers(0, 4),
    st.sets(st.sampled_from(STEPS)),
)
def test_smoothing_keeps_to_what_may_change(explainer, activities, frozen, controllable):
    result = smooth(
        explainer, activities, MENDING._replace(frozen_events=frozen, controllable=(*controllable,))
    )
    assert result[: min(frozen, len(activities))] == activities[:frozen]
    assert [each for each in result if each not in controllable] == [
        each for each in activities if each not in controllable
    ]
