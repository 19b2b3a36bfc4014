from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.api.traces import AT_RISK, SMOOTH, answer, figures, problem, trace

FLAT_KEYS = {
    *(
        "request_id",
        "model",
        "model_version",
        "case_id",
        "probability",
        "probability_low",
        "probability_high",
    ),
    *("predicted", "prediction_set", "decision", "reason", "profile", "due_at", "events_used", "warnings"),
    *("remaining_seconds", "remaining_seconds_low", "remaining_seconds_high"),
}


@pytest.fixture
def client(default_server):
    return default_server.client


@pytest.mark.parametrize(
    "body", [trace(), {"events": AT_RISK}, {"events": ["Unheard of"]}, trace(finished=True)]
)
def test_the_answer_always_has_the_same_flat_keys(client, body):
    response = client.post("/predict", json=body)
    reply = answer(response)
    assert set(reply) == FLAT_KEYS
    assert reply["request_id"] == response.headers["x-request-id"]
    assert reply["probability_low"] <= reply["probability"] <= reply["probability_high"]
    assert reply["predicted"] in reply["prediction_set"]


def test_an_unmet_concern_raises_the_risk(client):
    risky, smooth = (answer(client.post("/predict", json=trace(each))) for each in (AT_RISK, SMOOTH))
    assert risky["probability"] > smooth["probability"]


def test_a_trace_gets_the_same_answer_alone_in_a_batch_and_among_other_callers(client):
    bodies = [trace(AT_RISK[: 1 + n % 6], coverage=(0.8, 0.9)[n % 2]) for n in range(24)]
    alone = [figures(answer(client.post("/predict", json=body))) for body in bodies]
    with ThreadPoolExecutor(12) as threads:
        together = list(threads.map(lambda body: answer(client.post("/predict", json=body)), bodies))
    batch = answer(client.post("/predict/batch", json={"traces": bodies}))["results"]
    assert list(map(figures, together)) == list(map(figures, batch)) == alone


def test_a_large_batch_keeps_its_order(client):
    bodies = [trace(case_id=str(number), what_if=True) for number in range(1000)]
    results = answer(client.post("/predict/batch", json={"traces": bodies}))["results"]
    assert [result["case_id"] for result in results] == [body["case_id"] for body in bodies]


def test_a_bad_trace_fails_alone_in_its_batch(client):
    bodies = [trace(), {"evnts": []}, trace(attributes={"Amount": "lots"}), trace(model="other"), 7, trace()]
    results = answer(client.post("/predict/batch", json={"traces": bodies}))["results"]
    assert [result.get("status") for result in results] == [None, 422, 422, 404, 422, None]
    assert "Amount" in results[2]["detail"]


def test_prefixes_are_answered_as_each_would_be_alone(client):
    results = answer(client.post("/predict/prefixes", json=trace(finished=True)))["results"]
    bodies = [*(trace(AT_RISK[:length]) for length in range(1, len(AT_RISK))), trace(finished=True)]
    alone = [answer(client.post("/predict", json=body)) for body in bodies]
    assert list(map(figures, results)) == list(map(figures, alone))


def test_a_long_trace_gets_a_sample_of_its_prefixes(client):
    results = answer(client.post("/predict/prefixes", json={"events": ["Check credit"] * 5000}))["results"]
    assert [reply["events_used"] for reply in results] == list(range(250, 5001, 250))


def test_an_unseen_activity_is_named_in_a_warning(client):
    reply = answer(client.post("/predict", json=trace([*AT_RISK, "Consult oracle"])))
    assert reply["events_used"] == len(AT_RISK) + 1
    assert any("Consult oracle" in warning["message"] for warning in reply["warnings"])


def test_the_longest_trace_is_read_whole(client):
    assert answer(client.post("/predict", json={"events": ["Check credit"] * 5000}))["events_used"] == 5000


def test_uncertainty_adds_the_intervals_behind_the_prediction(client):
    reply = answer(client.post("/uncertainty", json=trace()))
    assert set(reply) == FLAT_KEYS | {"outcome", "remaining_time"}
    assert reply["outcome"]["credible"] == [reply["probability_low"], reply["probability_high"]]
    assert reply["outcome"]["std"] > 0
    assert reply["remaining_time"]["conformal"] == [
        reply["remaining_seconds_low"],
        reply["remaining_seconds_high"],
    ]


def test_processing_time_is_attributed_to_features(client):
    body = {"events": [], "attributes": {"Channel": "web"}, "next": {"activity": "Register"}, "explain": True}
    reply = answer(client.post("/processing-time", json=body))
    width = reply["attribution"]["width"]
    assert reply["quantiles"][0] <= reply["point"] <= reply["quantiles"][1]
    assert width["base"] + sum(width["contributions"].values()) == pytest.approx(width["value"])


def test_curves_are_served_for_known_features_only(client):
    ice = answer(client.post("/uncertainty/ice", json=trace(feature="Amount", target="remaining_time")))
    pdp = answer(client.get("/models/demo/pdp", params={"feature": "Amount", "target": "outcome"}))
    assert all(point["conformal"] for point in ice["points"])
    assert all(sum(point["profile_shares"].values()) == pytest.approx(1) for point in pdp["points"])
    assert (
        "Shoe size"
        in problem(client.post("/uncertainty/ice", json=trace(feature="Shoe size")), 422)["detail"]
    )
    assert (
        "next"
        in problem(
            client.post("/uncertainty/ice", json=trace(feature="Amount", target="processing_time")), 422
        )["detail"]
    )
