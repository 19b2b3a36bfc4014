import pytest

from app.counterfactuals.explanation import Edit
from app.counterfactuals.sentences import summary
from app.eventlog.trace import Event, Trace

TRACE = Trace(tuple(map(Event, ["Open", "Ask", "Wait", "Ask"])), finished=True)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([Edit("insert", 1, "Call")], "“Call” added after “Open”"),
        ([Edit("delete", 3, "Ask")], "“Ask” (step 4) left out"),
        ([Edit("delete", 1, "Ask"), Edit("delete", 2, "Wait")], "steps 2 to 3 (“Ask”, “Wait”) left out"),
        ([Edit("move", 2, "Wait", to=0)], "“Wait” moved to the start"),
        (
            [Edit("replace", 2, "Call", was="Wait"), Edit("insert", 4, "Pay")],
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
    edits = [Edit("insert", 4, "Call"), Edit("insert", 4, "Pay")]
    told = summary(TRACE._replace(finished=False), edits, 0.82, 0.09)
    assert told == "Do “Call”, then “Pay” next: the predicted risk falls from 82% to 9%."


def test_thousands_of_edits_still_make_one_short_sentence():
    trace = Trace((Event("Wait"),) * 5000, finished=True)
    for step in (1, 2):
        assert (
            len(summary(trace, [Edit("delete", at, "Wait") for at in range(0, 5000, step)], 0.8, 0.1)) < 250
        )
