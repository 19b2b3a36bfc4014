"""Results of both methods obey rules with data and time conditions."""

import pytest

from app.counterfactuals.explanation import Options
from app.eventlog.trace import Event, Trace
from app.units import HOUR
from tests.counterfactuals.checks import names, with_rules

WAITING = ("Register", "Check documents", "Request documents", "Check credit", "Send offer")


@pytest.fixture(params=["search", "revised_plus"])
def options(request):
    return Options(method=request.param, budget=60, controllable=("Send reminder",), horizon=2)


def case(activities=WAITING, **attributes):
    """Its events are four hours apart."""
    events = tuple(Event(activity, 1.77e9 + 4 * HOUR * at) for at, activity in enumerate(activities))
    return Trace(
        events, attributes={"Amount": 9000.0, "Income": 5e4, "Channel": "web", "Purpose": "car"} | attributes
    )


def test_a_data_rule_forbids_a_step_only_where_its_condition_holds(demo_bundle, options):
    """The model does not read the attribute."""
    strict = with_rules(demo_bundle, "Absence[Send reminder] |A.Contact is never |")
    assert strict.explain(case(Contact="never"), options).none_because.code == "not_found"
    found = strict.explain(case(Contact="mail"), options).counterfactuals
    assert "Send reminder" in names(found[0])
    assert not found[0].conformance.violated


def test_a_time_rule_forbids_a_step_that_would_come_too_late(demo_bundle, options):
    rule = "Precedence[Request documents, Send reminder] | | |0,{},h"
    assert with_rules(demo_bundle, rule.format(1000)).explain(case(), options).counterfactuals
    assert with_rules(demo_bundle, rule.format(7)).explain(case(), options).none_because.code == "not_found"


def test_a_window_that_has_run_out_is_reported_and_blocks_nothing(demo_bundle, options):
    strict = with_rules(demo_bundle, "Response[Send offer, Send reminder] | | |0,1,h")
    trace = case()
    explanation = strict.explain(trace._replace(as_of=trace.events[-1].timestamp + 2 * HOUR), options)
    for report in (explanation.conformance, explanation.counterfactuals[0].conformance):
        assert [each.source for each in report.violated] == ["user"]


def test_in_hindsight_a_rule_that_staff_could_not_have_kept_blocks_nothing(demo_bundle, options):
    strict = with_rules(demo_bundle, "Response[Register, Check documents] | | |0,1,h")
    ended = case((*WAITING, "Draft contract", "Withdrawn"))._replace(finished=True)
    first = strict.explain(ended, options).counterfactuals[0]
    assert [each.source for each in first.conformance.violated] == ["user"]
