"""What a request may hold, and that the work and the answer stay in proportion to it."""

import pytest

from tests.api.traces import answer, figures, problem, trace


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ({"events": ["x" * 1001]}, "events[0].activity: must have at most 1,000 characters"),
        ({"events": [{"activity": "a", "resource": "x" * 1001}]}, "events[0].resource: must have at most"),
        (trace(attributes={"x" * 1001: 1}), "attributes: a name may have at most 1,000 characters"),
        (trace(attributes=dict.fromkeys(map(str, range(50_000)), 1)), "attributes: may hold at most 1,000"),
    ],
    ids=["activity", "resource", "attribute name", "attributes"],
)
def test_names_and_attributes_past_their_limits_are_refused(default_server, body, detail):
    assert problem(default_server.client.post("/predict/prefixes", json=body), 422)["detail"].startswith(
        detail
    )


def test_prefixes_do_not_repeat_their_warnings(default_server):
    body = {"events": [f"{number:01000}" for number in range(300)], "what_if": True}
    response = default_server.client.post("/predict/prefixes", json=body)
    assert len(response.content) < 2 * len(response.request.content)
    whole = answer(default_server.client.post("/predict", json=body))
    assert answer(response)["results"][-1]["warnings"] == whole["warnings"]


def test_each_trace_of_a_batch_is_answered_at_its_own_coverage(default_server):
    bodies = [trace(coverage=coverage, what_if=True) for coverage in (0.5, 0.9, 0.99, 0.999999)]
    results = answer(default_server.client.post("/predict/batch", json={"traces": bodies}))["results"]
    alone = [answer(default_server.client.post("/predict", json=body)) for body in bodies]
    assert list(map(figures, results)) == list(map(figures, alone))
    assert len({result["remaining_seconds_high"] for result in results}) == len(bodies)
