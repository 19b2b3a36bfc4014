import sys

import psutil
import pytest

from tests.api.traces import AT_RISK, ATTRIBUTES, SMOOTH, answer, trace

DECLINED = [*AT_RISK, "Final review", "Declined"]


@pytest.fixture
def client(default_server):
    return default_server.client


@pytest.mark.parametrize("body", [trace(), trace(DECLINED, finished=True), {"events": AT_RISK}])
def test_each_counterfactual_gives_its_probability_when_sent_again(client, body):
    reply = answer(client.post("/explain", json=body | {"budget_ms": 30_000}))
    assert reply["counterfactuals"] and reply["none_because"] is None
    for found in reply["counterfactuals"]:
        again = answer(
            client.post("/predict", json=body | {key: found[key] for key in ("events", "finished")})
        )
        assert again["predicted"] == "desired"
        assert again["probability"] == pytest.approx(found["probability"], abs=1e-6)


def test_a_case_on_track_needs_no_advice(client):
    whole = trace(SMOOTH, attributes=ATTRIBUTES | {"Purpose": "car"}, budget_ms=30_000)
    reply = answer(client.post("/explain", json=whole))
    assert (reply["counterfactuals"], reply["none_because"]["code"]) == ([], "on_track")


def test_with_no_time_to_search_the_prediction_still_comes(client):
    reply = answer(client.post("/explain", json=trace(budget_ms=0.01)))
    assert (reply["truncated"], reply["none_because"]["code"]) == (True, "budget")
    assert reply["probability"] == answer(client.post("/predict", json=trace()))["probability"]


def test_the_papers_method_refuses_the_option_that_it_lacks(client):
    refused = client.post(
        "/explain", json=trace(DECLINED, finished=True, typical=True, method="revised_plus")
    )
    assert refused.status_code == 422 and "the method search" in refused.text


def test_the_papers_method_runs_in_the_one_process_that_has_torch(default_server, client):
    body = trace(DECLINED, finished=True, method="revised_plus", budget_ms=30_000)
    reply = answer(client.post("/explain", json=body))
    assert reply["method"] == "revised_plus" and not reply["truncated"]
    assert bool(reply["counterfactuals"]) != bool(reply["none_because"])
    if sys.platform == "linux":
        worker = psutil.Process(default_server.process.pid)
        with_torch = [each for each in (worker, *worker.children()) if "libtorch" in str(each.memory_maps())]
        assert len(with_torch) == 1 and with_torch != [worker]


def test_a_rule_is_pending_until_the_case_finishes(client):
    running, finished = (
        answer(
            client.post("/conformance", json={"events": ["a"], "rules": "Response[a, b]", "finished": ended})
        )
        for ended in (False, True)
    )
    assert (running["conforms"], running["pending"][0]["rule"]) == (True, "Response[a, b]")
    assert (finished["conforms"], finished["pending"]) == (False, [])


def test_conditions_read_the_resource_and_the_moment_of_asking(client):
    rules = "Response[a, b] |A.Resource is Ann | |0,1,d"

    def violated(resource, as_of):
        events = [{"activity": "a", "timestamp": "2026-03-01", "resource": resource}]
        return len(
            answer(client.post("/conformance", json={"events": events, "rules": rules, "as_of": as_of}))[
                "violated"
            ]
        )

    assert violated("Ann", "2026-03-03") == 1
    assert violated("Ann", "2026-03-01T12:00") == violated("Bob", "2026-03-03") == 0


def test_positions_index_the_events_as_they_were_sent(client):
    events = [{"activity": "a", "timestamp": "2026-03-02"}, {"activity": "b", "timestamp": "2026-03-01"}]
    report = answer(client.post("/conformance", json={"events": events, "rules": "Precedence[a, b]"}))
    assert report["violated"][0]["position"] == 1


def test_the_models_rules_can_be_sent_back_as_a_file(client):
    rules = answer(client.get("/models/demo/rules"))
    text = client.get("/models/demo/rules.decl").text
    assert text == client.get("/models/demo/rules?format=decl").text
    assert answer(client.post("/conformance", json=trace(rules=text)))["checked"] == len(
        {each["rule"] for each in rules}
    )
