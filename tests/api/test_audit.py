import json
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select

from app.store.database import Database
from app.store.tables import metadata
from tests.api.traces import SMOOTH, answer, problem, trace
from tests.servers import counterflow


def records(client, case_id):
    return answer(client.get("/audit", params={"case_id": case_id}))["items"]


def everything_stored(server):
    database = Database(server.settings["database_url"])
    with database.reading() as connection:
        rows = [connection.execute(select(table)).all() for table in metadata.tables.values()]
    database.close()
    return str([tuple(row) for table in rows for row in table])


def test_an_answer_is_in_the_log_by_the_time_it_arrives(client, case_id):
    body = trace(case_id=case_id)
    reply = answer(client.post("/predict", json=body))
    [record] = records(client, case_id)
    assert record == answer(client.get(f"/audit/{reply['request_id']}"))
    assert (record["request"], record["response"]) == (body, reply)
    assert (record["caller"], record["path"], record["status"]) == ("ada", "/predict", 200)
    assert record["model_version"] == reply["model_version"] and record["calibration"]


def test_pages_hold_each_record_once_newest_first(client, case_id):
    sent = [answer(client.post("/predict", json=trace(case_id=case_id)))["request_id"] for _ in range(5)]
    seen, query = [], {"case_id": case_id, "limit": 2}
    while True:
        page = answer(client.get("/audit", params=query))
        seen += [item["request_id"] for item in page["items"]]
        if page["next"] is None:
            break
        query["cursor"] = page["next"]
    assert seen == sent[::-1]


def test_erasure_leaves_no_trace_of_the_case_and_spares_the_others(server, client, case_id):
    secret, neighbour = f"secret-{case_id[5:]}", f"other-{case_id[5:]}"
    body = trace(case_id=case_id, attributes={"Channel": secret})
    keyed = {"Idempotency-Key": case_id}
    single = client.post("/predict", json=body, headers=keyed)
    client.post("/predict", json=body, headers=keyed)
    misspelt = {"caseId": case_id, "events": [secret]}
    batch = client.post("/predict/batch", json={"traces": [trace(case_id=neighbour), body, misspelt]})
    for refused in (body | {"oops": 1}, body | {"model": "other"}, misspelt):
        client.post("/predict", json=refused)
    client.post("/predict", content=json.dumps({"case_id": case_id} | body)[:-1])
    client.post("/predict/batch", json={"traces": [body], "oops": 1})
    client.post("/conformance", json=body)
    client.post("/outcomes", json={"case_id": case_id, "outcome": "desired"})
    client.post("/audit/erasures", json={"case_id": case_id, case_id: "oops"})
    assert case_id in everything_stored(server)

    erased = answer(client.post("/audit/erasures", json={"model": "demo", "case_id": case_id}, headers=keyed))

    assert (erased["requests"], erased["predictions"]) == (8, 2)
    stored = everything_stored(server) + "".join(
        str(file.read_bytes()) for file in server.folder.glob("test.db*")
    )
    assert case_id not in stored and secret not in stored
    assert records(client, case_id) == []
    bare = answer(client.get(f"/audit/{single.headers['x-request-id']}"))
    assert (bare["status"], bare["request"], bare["response"]) == (200, None, None) and bare["erased_at"]
    [kept] = records(client, neighbour)
    assert kept["response"]["results"][:2] == [batch.json()["results"][0], None]
    assert answer(client.get(f"/audit/{erased['request_id']}"))["path"] == "/audit/erasures"


def test_erasing_under_a_misspelt_model_is_no_success(client, case_id):
    client.post("/predict", json=trace(case_id=case_id))
    client.post("/predict", json=trace(case_id=case_id, model="unknown"))
    problem(client.post("/audit/erasures", json={"model": "dmeo", "case_id": case_id}), 404)


def test_a_cases_export_shows_no_other_case(server, client, case_id):
    client.post("/predict", json=trace(case_id=case_id))
    client.post("/predict/batch", json={"traces": [trace(case_id="someone else"), trace(case_id=case_id)]})
    export = counterflow(
        "audit", "export", "--case-id", case_id, database_url=server.settings["database_url"]
    )
    assert [json.loads(line)["path"] for line in export.stdout.splitlines()] == ["/predict", "/predict/batch"]
    assert "someone else" not in export.stdout


def test_a_retry_gets_the_first_answer_and_counts_once(client, stranger, case_id):
    body, keyed = trace(case_id=case_id), {"Idempotency-Key": case_id}
    with ThreadPoolExecutor(8) as threads:
        responses = list(threads.map(lambda _: client.post("/predict", json=body, headers=keyed), range(8)))
    first = answer(responses[0])
    assert [answer(response) for response in responses] == [first] * 8
    assert sum("idempotent-replayed" in response.headers for response in responses) == 7
    assert len(records(client, case_id)) == 8
    problem(client.post("/predict", json=trace(SMOOTH, case_id=case_id), headers=keyed), 409)
    outcome = {"case_id": case_id, "outcome": "desired"}
    assert answer(client.post("/outcomes", json=outcome, headers=keyed))["predictions"] == 1
    other_caller = stranger.post("/predict", json=body, headers=keyed | {"X-API-Key": "score-secret"})
    assert answer(other_caller)["request_id"] != first["request_id"]


def test_concurrent_duplicates_of_a_change_apply_once(client, case_id):
    client.post("/predict", json=trace(case_id=case_id))
    request = {
        "url": "/audit/erasures",
        "json": {"case_id": case_id},
        "headers": {"Idempotency-Key": case_id},
    }
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: answer(client.post(**request)), range(4)))
    assert replies == [replies[0]] * 4 and replies[0]["predictions"] == 1


def test_a_refusal_does_not_use_up_its_key(client, case_id):
    problem(client.post("/predict", json={}, headers={"Idempotency-Key": case_id}), 422)
    answer(client.post("/predict", json=trace(), headers={"Idempotency-Key": case_id}))
