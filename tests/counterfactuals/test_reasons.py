import copy
from dataclasses import replace

import numpy as np
import pytest

from app.counterfactuals.explanation import Options
from app.eventlog.trace import Event, Trace
from app.prediction.examples import ExampleTraces
from tests.counterfactuals.checks import with_rules

METHODS = ("search", "revised_plus")
WAITING = ["Register", "Check documents", "Request documents", "Check credit", "Send offer", "Draft contract"]


def reason(explainer, activities, finished=False, predictor=None, **options):
    trace = Trace(tuple(map(Event, activities)), finished=finished)
    explanation = explainer.explain(trace, Options(**{"budget": 60, **options}), predictor)
    assert explanation.counterfactuals == ()
    assert explanation.truncated == (explanation.none_because.code == "budget")
    return explanation.none_because


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("code", "activities", "asked"),
    [
        ("outcome_observed", [*WAITING, "Withdrawn"], {}),
        ("unknown_activities", ["Register", "Dance", "Sing"], {}),
        ("on_track", WAITING, {"finished": True}),
        ("frozen", [*WAITING, "Withdrawn"], {"finished": True, "frozen_events": 99}),
        ("no_events", ["Declined"], {"finished": True}),
        ("frozen", WAITING, {"horizon": 0}),
        ("nothing_controllable", WAITING, {"controllable": ()}),
        ("not_now", WAITING, {"controllable": ("Value collateral",)}),
        ("not_now", [*WAITING, "Scan passport"], {}),
        ("not_found", WAITING, {"controllable": ("Final review",), "horizon": 1}),
        ("budget", WAITING, {"budget": 0}),
    ],
)
def test_no_result_comes_with_its_reason(explainer, method, code, activities, asked):
    assert reason(explainer, activities, method=method, **asked).code == code


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("finished", [False, True])
def test_a_constant_model_has_no_counterfactual_and_the_search_ends_by_itself(explainer, method, finished):
    constant = copy.copy(explainer.predictor)
    platt = np.tile([0.0, 3.0], (len(constant.calibration.platt), 1))
    constant.calibration = replace(constant.calibration, platt=platt)
    activities = [*WAITING, "Withdrawn"] if finished else WAITING
    assert reason(explainer, activities, finished, constant, method=method).code == "not_found"


def test_a_case_on_track_needs_nothing(explainer, demo_bundle):
    explanation = explainer.explain(demo_bundle.part(ExampleTraces).traces[1], Options())
    assert (explanation.counterfactuals, explanation.none_because.code) == ((), "on_track")


def test_a_rule_that_no_allowed_edit_can_mend_is_named(demo_bundle, by_label):
    strict = with_rules(demo_bundle, "Existence[Value collateral]", by_label.task)
    why = reason(strict, WAITING, finished=True, controllable=("Send reminder", "Approved"))
    assert why.code == "rules"
    assert "Existence[Value collateral]" in why.message
