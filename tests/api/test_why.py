import pytest

from tests.api.traces import AT_RISK, answer, trace


def test_explain_says_what_drives_the_risk(default_server):
    reply = answer(default_server.client.post("/explain", json=trace(what_if=True)))
    base, factors = reply["why"]["base"], reply["why"]["factors"]
    assert base + sum(each["contribution"] for each in factors) == pytest.approx(
        reply["probability"], abs=1e-5
    )
    assert (factors[0]["feature"], factors[0]["value"]) == ("Request documents", 1)


@pytest.mark.parametrize("events", [[*AT_RISK, "Declined"], ["Unheard of"]], ids=["settled", "unreadable"])
def test_an_answer_that_is_no_prediction_has_no_why(default_server, events):
    assert (
        answer(default_server.client.post("/explain", json={"events": events, "what_if": True}))["why"]
        is None
    )
