import pytest

from app.counterfactuals.edits import Delete, Insert, Move, Replace
from app.counterfactuals.sentences import summary
from app.eventlog.trace import Event, Trace

TRACE = Trace(tuple(map(Event, ["Open", "Ask", "Wait", "Ask"])), finished=True)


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
    assert (
        summary(TRACE, edits, 0.8, 0.001)
        == f"With {words}, the predicted risk would fall from 80% to under 1%."
    )


def test_a_running_case_is_told_what_to_do_next():
    edits = [Insert(4, "Call"), Insert(4, "Pay")]
    told = summary(TRACE._replace(finished=False), edits, 0.82, 0.09)
    assert told == "Do “Call”, then “Pay” next: the predicted risk falls from 82% to 9%."


def test_thousands_of_edits_still_make_one_short_sentence():
    trace = Trace((Event("Wait"),) * 5000, finished=True)
    for step in (1, 2):
        assert len(summary(trace, [Delete(at, "Wait") for at in range(0, 5000, step)], 0.8, 0.1)) < 250
