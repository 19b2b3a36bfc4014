import pytest

from tests.api.traces import SMOOTH, answer, figures, problem, trace


def test_it_adds_advice_to_the_prediction_and_explain_carries_the_same(client):
    reply = answer(client.post("/recommend", json=trace()))
    assert figures(answer(client.post("/predict", json=trace()))).items() <= reply.items()
    option = reply["recommendation"]
    assert option == reply["options"][0] == answer(client.post("/explain", json=trace()))["recommendation"]
    assert (option["kind"], option["activity"], option["resource"]) == ("do", "Send reminder", None)
    assert option["gain"] == pytest.approx(reply["probability"] - option["probability"], abs=1e-5)
    assert option["summary"].startswith("Do “Send reminder” now: the risk falls from")
    assert reply["next"][0]["activity"] == "Final review"


def test_a_smooth_case_goes_on_as_usual(client):
    reply = answer(client.post("/recommend", json=trace(SMOOTH)))
    assert reply["recommendation"] is None
    assert reply["none_because"]["code"] in ("no_gain", "too_uncertain")


def test_intervals_follow_the_coverage(client):
    narrow, wide = (
        answer(client.post("/recommend", json=trace(coverage=coverage)))["options"][0]
        for coverage in (0.5, 0.99)
    )
    assert wide["gain_low"] < narrow["gain_low"] < narrow["gain"] == wide["gain"]


def test_a_bad_attribute_is_refused(client):
    assert (
        "Amount"
        in problem(client.post("/recommend", json=trace(attributes={"Amount": "much"})), 422)["detail"]
    )
