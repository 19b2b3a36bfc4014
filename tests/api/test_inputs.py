import json

import pytest

from tests.api.traces import answer, figures, problem, trace


def one_event(**fields):
    return {"events": [{"activity": "Register", **fields}]}


def read_back(client, body):
    return answer(client.post("/trace", json=body))


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("20260302", "2026-03-02T00:00:00+00:00"),
        ("2026-03-02T09:10+01:00[Europe/Berlin]", "2026-03-02T08:10:00+00:00"),
        ("2026-03-02 09:10", "2026-03-02T09:10:00+00:00"),
        ("2026-03-02T09:10:00.250+0100", "2026-03-02T08:10:00.250000+00:00"),
        ("2026-03-02T09:10:00.1234567Z", "2026-03-02T09:10:00.123456+00:00"),
    ],
)
def test_iso_times_are_read_rightly(client, given, read):
    assert read_back(client, one_event(timestamp=given))["events"][0]["timestamp"] == read


@pytest.mark.parametrize(
    "given",
    [20260302, 46083.375, "46083.375", "2001011200000", "02/03/2026", "0001-01-01T00:00:00", True, ""],
)
def test_any_other_time_is_refused_by_name(client, given):
    assert (
        "events[0].timestamp"
        in problem(client.post("/predict", json=one_event(timestamp=given)), 422)["detail"]
    )


def test_a_null_option_is_its_default(client):
    nulls = dict.fromkeys(("model", "case_id", "finished", "as_of", "coverage", "history"))
    assert read_back(client, trace(**nulls)) == read_back(client, trace())


def test_numbers_mean_the_same_as_their_text(client):
    numbers, texts = (
        {"case_id": case, **one_event(resource=who)} for case, who in ((17, 112), ("17", "112"))
    )
    assert read_back(client, numbers) == read_back(client, texts)
    assert answer(client.post("/predict", json=numbers))["case_id"] == "17"


def test_events_are_sorted_by_time_and_ties_keep_their_order(client):
    events = [
        {"activity": name, "timestamp": f"2026-03-02T09:{at}"}
        for name, at in zip("CBAD", (20, 10, 10, 30), strict=True)
    ]
    assert [event["activity"] for event in read_back(client, {"events": events})["events"]] == list("BACD")


def test_shuffled_events_get_the_same_answer_and_a_warning(client):
    body = trace()
    bodies = [body, body | {"events": body["events"][::-1]}]
    ordered, shuffled = answer(client.post("/predict/batch", json={"traces": bodies}))["results"]
    assert shuffled["warnings"].pop(0)["code"] == "events_reordered"
    assert figures(shuffled) == figures(ordered)


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/predict", {"events": [*trace()["events"], "Final review"]}, "events[6].timestamp"),
        ("/predict", one_event(start="2026-03-02T10:00", timestamp="2026-03-02T09:00"), "events[0].start"),
        ("/predict", trace(as_of="2026-03-01T00:00:00Z"), "as_of"),
        ("/predict", trace(finishd=None), "finishd"),
        ("/predict", one_event(time="2026-03-02"), "events[0].time"),
        ("/predict", {"events": ["Register", " "]}, "events[1].activity"),
        ("/predict", {"events": []}, "events"),
        ("/predict", {}, "events"),
        ("/predict", [], "body"),
        ("/predict", trace(history=[]), "history"),
        ("/predict", trace(coverage=1), "coverage"),
        ("/predict", trace(attributes={"Amount": [1]}), "Amount"),
        ("/predict", trace(case_id="a\x00b"), "case_id"),
        ("/predict", trace(case_id="x" * 10_000), "case_id"),
        ("/predict", {"events": ["Register"] * 5001}, "5,000"),
        ("/predict/batch", {"traces": [{"events": ["Register"]}] * 1001}, "traces"),
        ("/explain", trace(count=21), "count"),
        ("/explain", trace(budget_ms=60_001), "budget_ms"),
        ("/explain", trace(method="revised_plus"), "switched off"),
        ("/explain", trace(typical=True), "finished"),
        ("/conformance", trace(rules="Bogus[a]"), "Bogus"),
        ("/outcomes", {"case_id": "a", "outcome": "bad"}, "outcome"),
    ],
)
def test_a_mistake_is_refused_by_name(client, path, body, named):
    assert named in problem(client.post(path, json=body), 422)["detail"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff\xfe\x00{",
        b'{"events": ["Regi\x00ster"]}',
        b'{"events": ["\\ud800"]}',
        b'{"events": ["Register"], "attributes": {"Amount": NaN}}',
        b'{"events": ["Register"], "attributes": {"Amount": 1e999}}',
        b'{"history": ' + b"[" * 300 + b"]" * 300 + b"}",
        b"[" * 1_000_000,
    ],
    ids=range(8),
)
def test_what_is_not_sound_json_is_refused_and_audited(client, body):
    response = client.post("/predict", content=body)
    assert problem(response, 422)["code"] == "invalid_json"
    assert answer(client.get(f"/audit/{response.headers['x-request-id']}"))["status"] == 422


@pytest.mark.parametrize(
    "odd", ["a\x00b", "\\u0000", "'; --%s%", "🙂" * 200, 1e308, -1e308, 10**30, 5e-324], ids=range(8)
)
@pytest.mark.parametrize("path", ["/predict", "/explain", "/processing-time"])
def test_odd_values_are_answered_or_refused_and_always_audited(client, path, odd):
    options = {"next": {"activity": "Register"}} if path == "/processing-time" else {}
    for change in (
        {"events": ["Register", odd]},
        {"attributes": {"Amount": odd}},
        {"case_id": odd},
        {"model": odd},
    ):
        response = client.post(path, json=trace(**options) | change)
        assert response.status_code in (200, 404, 422), response.text
        assert response.json().get("probability", 0) is not None
        kept = answer(client.get(f"/audit/{response.headers['x-request-id']}"))["response"]
        assert kept == response.json() if response.is_success else kept["code"] == response.json()["code"]


@pytest.mark.parametrize(
    "url",
    [
        "/audit?case_id=%00",
        "/audit/%00",
        "/audit?cursor=x",
        "/uncertainty?from=soon",
        "/uncertainty?step=0",
        "/uncertainty/cases?limit=0",
        "/audit?caseid=1",
    ],
)
def test_a_bad_query_is_refused(client, url):
    problem(client.get(url), 422)


def test_a_body_past_the_limit_is_refused_whether_or_not_its_length_is_declared(client):
    body = json.dumps({"events": ["x" * 8 * 2**20]}).encode()
    problem(client.post("/predict", content=body), 413)
    problem(client.post("/predict", content=iter([body])), 413)


def test_unknown_things_are_problems_too(client):
    assert problem(client.post("/predict", json=trace(model="other")), 404)["code"] == "unknown_model"
    problem(client.get("/models/other"), 404)
    problem(client.get("/nowhere"), 404)
    problem(client.get("/predict"), 405)


def test_padding_is_stripped_as_it_is_from_a_log(client):
    padded = trace(["Register ", "\u00a0Check documents"], attributes={"Channel": " web", "Purpose": " "})
    clean = trace(["Register", "Check documents"], attributes={"Channel": "web"})
    first, second = (figures(answer(client.post("/predict", json=body))) for body in (padded, clean))
    assert first == second
