"""Stored cases and the worklist. All of a test's cases begin with its own `case_id`."""

import time
from datetime import datetime
from urllib.parse import quote

import pytest

from app.eventlog.as_json import iso_time
from app.units import DAY
from tests.api.traces import AT_RISK, ATTRIBUTES, SMOOTH, answer, events_of, problem, trace
from tests.servers import Server, eventually
from tests.store.test_worklist import retasked

SCORE = {"X-API-Key": "score-secret"}


def feed(client, events):
    return answer(client.post("/events", json={"events": events}, headers=SCORE))


def stored(client, case_id):
    return answer(client.get(f"/cases/{quote(case_id, safe='')}"))


def activities(client, case_id):
    return [event["activity"] for event in stored(client, case_id)["events"]]


def listed(client, case_id, total, **query):
    """The page, once it has that total."""

    def page():
        found = answer(client.get("/cases", params={"q": case_id, **query}))
        return found["total"] == total and found

    return eventually(page)


def test_events_may_come_twice_and_out_of_order(client, case_id):
    events = events_of(case_id)
    assert feed(client, [*events[:2:-1], events[4]]) == {"accepted": 3, "duplicates": 1, "closed": 0}
    same_moment = events[3] | {"timestamp": "2026-03-02T13:00:00+01:00"}
    assert feed(client, [same_moment, *events[:3]]) == {"accepted": 3, "duplicates": 1, "closed": 0}
    assert activities(client, case_id) == AT_RISK


def test_a_stored_case_is_its_latest_real_request_merged_with_its_events(client, case_id):
    client.post("/predict", json=trace(["Register", "Verify identity"], case_id=case_id))
    feed(client, [events_of(case_id)[1] | {"attributes": {"team": "blue"}}, events_of(case_id)[4]])
    client.post("/predict/batch", json={"traces": [trace(), trace(AT_RISK[:3], case_id=case_id)]})
    client.post("/predict", json=trace(SMOOTH, case_id=case_id, what_if=True))
    case = stored(client, case_id)
    assert [event["activity"] for event in case["events"]] == [*AT_RISK[:3], AT_RISK[4]]
    assert (case["attributes"], case["trace_attributes"]) == (ATTRIBUTES | {"team": "blue"}, ATTRIBUTES)
    eventually(lambda: listed(client, case_id, 1)["items"][0]["events_used"] == 4)
    assert answer(client.post("/predict", json=trace(AT_RISK[:1], case_id=case_id)))["events_used"] == 1


@pytest.mark.parametrize("path", ["/predict", "/uncertainty", "/conformance", "/trace"])
def test_a_request_by_id_is_answered_as_of_now_and_records_its_trace(client, case_id, path):
    feed(client, events_of(case_id))
    response = client.post(path, json={"case_id": case_id}, headers={"X-API-Key": "work-secret"})
    used = answer(client.get(f"/audit/{response.headers['x-request-id']}"))["request"]
    assert [event["activity"] for event in used["events"]] == AT_RISK and used["from_store"]
    assert datetime.fromisoformat(used["as_of"]).timestamp() == pytest.approx(time.time(), abs=60)
    again = answer(client.post(path, json=used | {"what_if": True}))
    steady = ("probability", "events", "violated")  # Other tests' feedback may change the sets meanwhile.
    assert [again.get(key) for key in steady] == [answer(response).get(key) for key in steady]


def test_reading_stored_cases_takes_the_role_work(client, case_id):
    feed(client, events_of(case_id))
    problem(client.post("/predict", json={"case_id": case_id}, headers=SCORE), 403)
    problem(client.get("/cases", headers=SCORE), 403)
    problem(client.get(f"/cases/{case_id}", headers=SCORE), 403)
    problem(client.get("/audit", headers={"X-API-Key": "work-secret"}), 403)
    problem(client.post("/predict", json={"case_id": f"{case_id}-unknown"}), 404)
    batch = {"traces": [{"case_id": case_id}, {"case_id": f"{case_id}-unknown"}, trace()]}
    for headers, statuses in (({}, [None, 404, None]), (SCORE, [403, 403, None])):
        results = answer(client.post("/predict/batch", json=batch, headers=headers))["results"]
        assert [result.get("status") for result in results] == statuses


def test_a_successful_read_is_audited_and_no_id_is_logged(server, client, case_id):
    case_id += "/2026/ü?"
    problem(client.get(f"/cases/{quote(case_id)}"), 404)
    feed(client, events_of(case_id))
    assert answer(client.get(f"/cases/{quote(case_id)}"))["case_id"] == case_id
    records = answer(client.get("/audit", params={"case_id": case_id}))["items"]
    assert [record["path"] for record in records] == ["/cases/{case_id}", "/events"]
    assert case_id[:30] not in server.log + client.get("/metrics").text


def test_the_worklist_orders_filters_and_pages(client, case_id):
    for number in range(7):
        own = {"org:team": "blue" if number % 2 else "red", "size": number}
        feed(client, events_of(f"{case_id}-{number}", AT_RISK[: number % 6 + 1], attributes=own))
    whole = listed(client, case_id.upper(), 7)["items"]
    ranks = [
        (item["recommendation"]["gain"] if item["recommendation"] else 0, item["probability"])
        for item in whole
    ]
    assert ranks == sorted(ranks, reverse=True) and len(set(ranks)) > 3
    first = listed(client, case_id, 7, limit=4)
    second = listed(client, case_id, 7, limit=4, cursor=first["next"])
    assert (first["items"] + second["items"], second["next"]) == (whole, None)
    listed(client, case_id, 3, where="org:team:blue")
    listed(client, case_id, 3, where="org:team: blue ")
    [only] = listed(client, case_id, 1, where=["org:team:red", "size:2", "resource:Clerk 1"])["items"]
    assert (only["case_id"], only["last_activity"]) == (f"{case_id}-2", AT_RISK[2])
    listed(client, case_id, sum(item["decision"] == "abstain" for item in whole), decision="abstain")
    listed(client, f"{case_id[:-1]}%", 0)


@pytest.mark.parametrize(
    "query", ["team=blue", "where=blue", "where=taem:blue", "decision=x", "cursor=x", "q=%00"]
)
def test_an_unknown_filter_is_refused(client, query):
    assert query.split("=")[0] in problem(client.get(f"/cases?{query}"), 422)["detail"]


@pytest.mark.parametrize("missing", ["timestamp", "case_id", "activity"])
def test_a_faulty_event_keeps_its_whole_batch_out(client, case_id, missing):
    events = events_of(case_id)
    del events[2][missing]
    assert f"events[2].{missing}" in problem(client.post("/events", json={"events": events}), 422)["detail"]
    problem(client.get(f"/cases/{case_id}"), 404)


def test_a_value_that_the_model_cannot_read_is_refused_at_once(client, case_id):
    response = client.post("/events", json={"events": events_of(case_id, attributes={"Amount": "much"})})
    assert "events[0].attributes: The attribute 'Amount'" in problem(response, 422)["detail"]


def test_a_case_past_its_limit_keeps_its_whole_batch_out(client, case_id):
    step = {"case_id": case_id, "timestamp": "2026-03-02T09:00:00Z"}
    feed(client, [step | {"activity": f"Step {number}"} for number in range(5000)])
    batch = [*events_of(f"{case_id}-other"), step | {"activity": "One more"}]
    assert "5,000" in problem(client.post("/events", json={"events": batch}), 422)["detail"]
    problem(client.get(f"/cases/{case_id}-other"), 404)
    assert feed(client, [step | {"activity": "Step 1"}])["duplicates"] == 1
    client.post("/audit/erasures", json={"case_id": case_id})


def test_a_batch_of_many_cases_is_counted_whole_and_a_huge_item_is_cut_short(client, case_id):
    ended = [events_of(f"{case_id}-{number}", ["Approved"])[0] for number in range(1100)]
    events = [*ended, *events_of(case_id, attributes={"note": "long " * 10_000})]
    assert feed(client, events) == {"accepted": 1106, "duplicates": 0, "closed": 1100}
    [item] = listed(client, case_id, 1)["items"]
    assert (item["attributes"], item["warnings"][0]["code"]) == ({}, "too_large")
    assert stored(client, case_id)["attributes"]["note"]


def test_a_case_closes_in_three_ways_and_stays_closed(client, case_id):
    stepped, finished, reported = (f"{case_id}-{number}" for number in range(3))
    feed(client, [event for each in (stepped, finished, reported) for event in events_of(each, SMOOTH)])
    listed(client, case_id, 3)
    assert feed(client, events_of(stepped, [*SMOOTH, "Approved"]))["closed"] == 1
    assert (
        answer(client.post("/outcomes", json={"case_id": reported, "outcome": "desired"}))["warnings"] == []
    )
    assert answer(client.get("/cases", params={"q": case_id}))["total"] == 1
    client.post("/predict", json={"case_id": finished, "finished": True})
    listed(client, case_id, 0)
    late = [events_of(each, ["Send reminder"])[0] for each in (stepped, finished, reported)]
    assert feed(client, late) == {"accepted": 3, "duplicates": 0, "closed": 0}
    assert all(stored(client, each)["finished"] for each in (stepped, finished, reported))


def test_closing_a_lost_case_by_id_leaves_it_lost(demo_bundle, tmp_path):
    retasked(demo_bundle, tmp_path / "demo", outcome={"longer_than": "PT10H"})
    with Server(tmp_path) as server:
        client = server.client
        answer(client.post("/events", json={"events": events_of("late")}))
        for options in ({}, {"finished": True}, {}):
            assert answer(client.post("/predict", json={"case_id": "late", **options}))["probability"] == 1
        assert stored(client, "late")["lost"]


def test_a_reported_case_is_answered_with_its_outcome(client, case_id):
    feed(client, events_of(case_id, SMOOTH))
    client.post("/outcomes", json={"case_id": case_id, "outcome": "undesired"})
    asked = [answer(client.post(path, json={"case_id": case_id})) for path in ("/predict", "/explain")]
    used = answer(client.get(f"/audit/{asked[0]['request_id']}"))["request"]
    for reply in (stored(client, case_id), *asked, answer(client.post("/predict", json=used))):
        assert (reply["probability"], reply["decision"], reply["reason"]) == (
            1,
            "at_risk",
            "outcome_observed",
        )
    assert (
        asked[1]["no_recommendation_because"]["code"]
        == asked[1]["none_because"]["code"]
        == "outcome_observed"
    )


def test_the_curve_of_a_reported_case_keeps_its_outcome(client, case_id):
    feed(client, events_of(case_id, SMOOTH))
    client.post("/outcomes", json={"case_id": case_id, "outcome": "undesired"})
    curve = answer(client.post("/uncertainty/ice", json={"case_id": case_id, "feature": "Amount"}))
    assert {point["prediction"] for point in curve["points"]} == {1}


def test_a_finishing_step_alone_ends_the_advice_and_settles_nothing(client, case_id):
    events = trace([*SMOOTH, "Approved"])["events"]
    feed(client, [event | {"case_id": case_id} for event in events])
    sent, by_id = (
        answer(client.post("/recommend", json=body)) for body in ({"events": events}, {"case_id": case_id})
    )
    assert sent["probability"] == by_id["probability"] == stored(client, case_id)["probability"] > 0
    for reply in (sent, by_id):
        assert (reply["none_because"]["code"], reply["next"]) == ("finished", [])


def test_a_requests_attributes_overrule_those_of_the_first_event(client, case_id):
    first, *rest = events_of(case_id)
    feed(client, [first | {"attributes": {"Channel": "broker", "team": "red"}}, *rest])
    answer(client.post("/predict", json=trace(case_id=case_id)))
    assert stored(client, case_id)["attributes"] == ATTRIBUTES | {"team": "red"}
    answer(client.post("/predict", json={"case_id": case_id, "attributes": {"team": "blue"}}))
    assert stored(client, case_id)["attributes"] == ATTRIBUTES | {"team": "blue"}


def test_an_event_that_came_in_a_trace_is_a_duplicate(client, case_id):
    client.post("/predict", json=trace(AT_RISK[:2], case_id=case_id))
    assert feed(client, events_of(case_id)) == {"accepted": 4, "duplicates": 2, "closed": 0}


def test_an_event_from_the_future_is_refused(client, case_id):
    events = events_of(case_id, timestamp=iso_time(time.time() + 2 * DAY))
    assert "events[0].timestamp" in problem(client.post("/events", json={"events": events}), 422)["detail"]


def test_an_erasure_takes_the_stored_case_and_leaves_its_neighbour(client, case_id):
    other = f"other-{case_id[5:]}"
    response = client.post("/events", json={"events": [*events_of(case_id, SMOOTH[:1]), *events_of(other)]})
    stored(client, case_id)
    answer(client.post("/audit/erasures", json={"case_id": case_id}))
    problem(client.get(f"/cases/{case_id}"), 404)
    assert [item["case_id"] for item in listed(client, case_id[5:], 1)["items"]] == [other]
    record = answer(client.get(f"/audit/{response.headers['x-request-id']}"))
    assert record["request"]["events"] == [None, *events_of(other)]
