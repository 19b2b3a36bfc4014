from itertools import permutations

import numpy as np
import pytest

from app.bundle.parts import Parts
from app.demo.simulator import simulate
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.prediction.predictor import Predictor
from app.units import DAY, HOUR
from app.why.differences import extra_steps, resources, times, unusual_attributes
from app.why.factors import why
from app.why.fit import usual_case
from app.why.usual_case import UsualCase

SMOOTH = ("Register", "Verify identity", "Check documents", "Check credit", "Send offer")
MONDAY = 1_772_442_000.0
ATTRIBUTES = {"Amount": 12_000.0, "Income": 48_000.0, "Channel": "web", "Purpose": "car"}
TRACES = simulate(40, seed=5)


def timed(*activities, silence=0.0):
    events = tuple(Event(name, MONDAY + 6 * HOUR * at) for at, name in enumerate(activities))
    return Trace(events, attributes=ATTRIBUTES, as_of=events[-1].timestamp + silence)


def differences(bundle, trace):
    encoding, usual = bundle.part(Predictor).encoding, bundle.part(UsualCase)
    return [
        *unusual_attributes(trace, usual, encoding),
        *extra_steps(trace, usual, encoding, most=99),
        *resources(trace, encoding),
        *times(trace, encoding),
    ]


@pytest.mark.parametrize(
    ("trace", "cause", "sentence"),
    [
        (
            timed(*SMOOTH[:3], "Request documents", *SMOOTH[3:]),
            "Request documents",
            "“Request documents” happened",
        ),
        (
            timed(*SMOOTH[:4], "Flag affordability", SMOOTH[4]),
            "Flag affordability",
            "“Flag affordability” happened",
        ),
        (timed(*SMOOTH, "Receive objection"), "Receive objection", "“Receive objection” happened"),
        (timed(*SMOOTH, silence=14 * DAY), "silence", "Nothing has happened for 14 days"),
    ],
)
def test_the_planted_cause_comes_first(demo_bundle, trace, cause, sentence):
    first = why(demo_bundle, trace).factors[0]
    assert first.feature == cause and first.contribution > 0.1
    assert first.sentence.startswith(f"{sentence}, which raises the risk by")


def test_a_remedy_lowers_the_risk(demo_bundle):
    factors = why(demo_bundle, timed(*SMOOTH, "Receive objection", "Lower rate")).factors
    assert min(factors, key=lambda factor: factor.contribution).feature == "Lower rate"


def test_base_and_contributions_add_up_to_the_probability_largest_first(demo_bundle):
    traces = [trace.prefix(1 + at % 5) for at, trace in enumerate(TRACES)] + [Trace((Event("Register"),))]
    for trace, answer in zip(traces, demo_bundle.part(Predictor).predict(traces), strict=True):
        base, factors = why(demo_bundle, trace)
        contributions = [factor.contribution for factor in factors]
        assert base + sum(contributions) == pytest.approx(answer.probability, abs=1e-5)
        assert contributions == sorted(contributions, key=abs, reverse=True)


def test_the_values_are_those_of_exact_enumeration(demo_bundle):
    trace = timed(*SMOOTH, "Receive objection", silence=5 * DAY)._replace(attributes={})
    found, predictor = differences(demo_bundle, trace), demo_bundle.part(Predictor)
    exact = dict.fromkeys((each.feature for each in found), 0.0)
    orders = list(permutations(found))
    for order in orders:
        path = [trace]
        for each in order:
            path.append(each.undo(path[-1]))
        for each, change in zip(order, -np.diff(predictor.probabilities(path)), strict=True):
            exact[each.feature] += change / len(orders)
    estimated = {factor.feature: factor.contribution for factor in why(demo_bundle, trace).factors}
    assert estimated == pytest.approx(exact, abs=0.03)


def test_differences_can_be_undone_in_any_order(demo_bundle):
    random = np.random.default_rng(0)
    for whole in TRACES:
        trace = whole.prefix(len(whole.events) - 1)._replace(as_of=whole.events[-1].timestamp)
        found, results = differences(demo_bundle, trace), []
        for _ in range(2):
            undone = trace
            for at in random.permutation(len(found)):
                undone = found[at].undo(undone)
            results.append(undone)
        assert results[0].events == results[1].events and results[0].as_of == pytest.approx(results[1].as_of)


def test_a_long_traces_earlier_activities_share_a_factor(demo_bundle):
    trace = timed(*SMOOTH, *["Call customer", "Send reminder", "Lower rate", "Extend term"] * 1200)
    features = {factor.feature for factor in why(demo_bundle, trace).factors}
    assert {"earlier steps", "Extend term"} <= features and "Call customer" not in features


def test_the_usual_case_holds_only_what_most_cases_have(demo_bundle):
    usual = usual_case(demo_bundle.part(Predictor).encoding, TRACES)
    assert usual.steps["Check credit"] == 1 and "Request documents" not in usual.steps
    assert 5_000 < usual.attributes["Amount"] < 20_000 and "Purpose" not in usual.attributes


def test_a_deadline_shows_its_column_and_the_time_left(demo_bundle):
    outcome = {"longer_than": {"High": "PT50H"}, "by": "Priority"}
    parts = Parts(Task(name="t", log=demo_bundle.task.log, outcome=outcome), demo_bundle.files)
    trace = timed(*SMOOTH, silence=16 * HOUR)._replace(attributes={"Priority": "High"})
    sentences = {factor.feature: factor.sentence for factor in why(parts, trace).factors}
    assert sentences["Priority"].startswith("Priority is “High”")
    assert sentences["silence"].startswith(
        "Nothing has happened for 16 hours, leaving 20% of the time allowed"
    )
