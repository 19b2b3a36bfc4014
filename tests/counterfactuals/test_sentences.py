from types import SimpleNamespace

import pytest

from app.counterfactuals.edits import Delete, Insert, Move, Replace
from app.counterfactuals.factual import Factual
from app.counterfactuals.sentences import summary
from app.eventlog.trace import Event, Trace

TRACE = Trace(tuple(map(Event, ["Open", "Ask", "Wait", "Ask"])), finished=True)


def told(trace, edits, risk=0.09, in_hindsight=False, may_order=True):
    factual = Factual(trace, SimpleNamespace(probability=0.8), in_hindsight)
    return summary(factual, edits, risk, may_order=may_order)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([Insert(1, "Call")], "“Call” added after “Open”"),
        ([Delete(3, "Ask")], "“Ask” (step 4) left out"),
        ([Delete(1, "Ask"), Delete(2, "Wait")], "steps 2 to 3 (“Ask”, “Wait”) left out"),
        ([Move(2, "Wait", to=0)], "“Wait” moved to the start"),
        (
            [Replace(2, "Call", was="Wait"), Insert(4, "Pay")],
            "“Call” in place of “Wait” and “Pay” added at the end",
        ),
    ],
)
def test_a_finished_case_is_told_what_would_have_helped(edits, words):
    assert told(TRACE, edits, 0.001) == f"With {words}, the predicted risk would fall from 80% to under 1%."


@pytest.mark.parametrize(
    ("asked", "sentence"),
    [
        ({}, "Do “Call”, then “Pay” next: the predicted risk falls from 80% to 9%."),
        (
            {"may_order": False},
            "Cases that go on to “Call”, then “Pay” end well more often: the predicted risk is 9%, not 80%.",
        ),
        (
            {"in_hindsight": True},
            "With “Call” then “Pay” added after “Ask” (step 4), "
            "the predicted risk before the ending would have been 9%, not 80%.",
        ),
    ],
)
def test_only_a_running_case_with_listed_steps_is_told_what_to_do(asked, sentence):
    assert told(TRACE._replace(finished=False), [Insert(4, "Call"), Insert(4, "Pay")], **asked) == sentence


def test_thousands_of_edits_still_make_one_short_sentence():
    trace = Trace((Event("Wait"),) * 5000, finished=True)
    for step in (1, 2):
        assert len(told(trace, [Delete(at, "Wait") for at in range(0, 5000, step)])) < 250
