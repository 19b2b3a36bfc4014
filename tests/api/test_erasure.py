"""Erasure reaches all that was refused, and nothing of another case."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from tests.api.test_audit import everything_stored, records
from tests.api.traces import answer, problem, trace


def record_of(client, response):
    return answer(client.get(f"/audit/{response.headers['x-request-id']}"))


def erase(client, case_id, **options):
    return client.post("/audit/erasures", json={"case_id": case_id}, **options)


def on_disk(server):
    return b"".join(file.read_bytes() for file in server.folder.glob("test.db*"))


def with_nan(case_id, **first):
    return json.dumps(first | {"case_id": case_id, "attributes": {"Amount": float("nan")}}).encode()


UNTIED = {
    "escaped": lambda mark: with_nan(f"Müller-{mark}"),
    "backslash": lambda mark: with_nan(f"CORP\\{mark}"),
    "far in": lambda mark: with_nan(mark, events=["Register"] * 500),
    "cp1252": lambda mark: f'{{"case_id": "Müller-{mark}"}}'.encode("cp1252"),
    "csv": lambda mark: f"case,activity\n{mark},Register\n".encode(),
    "newline": lambda mark: json.dumps(trace(case_id=f"A\n{mark}")).encode(),
    "quoted by the problem": lambda mark: json.dumps({mark: trace()}).encode(),
    "bare list": lambda mark: json.dumps([trace(case_id=mark)]).encode(),
    "inside another": lambda mark: json.dumps({"case_id": "A", "traces": [trace(case_id=mark)]}).encode(),
    "several instances": lambda mark: json.dumps(
        {"case_id": "A", "history": [{"processInstanceId": "A"}, {"processInstanceId": mark}]}
    ).encode(),
    "too many": lambda mark: json.dumps({"traces": [{"case_id": mark}] * 1001}).encode(),
}


@pytest.mark.parametrize("kind", UNTIED)
def test_of_a_refused_body_that_names_no_single_case_only_size_and_hash_are_kept(
    server, client, case_id, kind
):
    body = UNTIED[kind](case_id)
    response = client.post("/predict", content=body)
    record = record_of(client, response)
    assert record["request"] == {"bytes": len(body), "sha256": sha256(body).hexdigest()}
    assert record["response"]["code"] == problem(response, 422)["code"]
    assert case_id not in everything_stored(server)


def test_an_id_that_occurs_in_another_cases_text_erases_nothing_there(client):
    body = {"case_id": "4711", "events": [{"activity": "Register", "timestamp": "09:17:00"}]}
    refused = [client.post("/predict", content=text) for text in (json.dumps(body), json.dumps(body)[:-1])]
    before = [record_of(client, response) for response in refused]
    assert (before[0]["request"], before[0]["response"]) == (body, refused[0].json())
    assert answer(erase(client, "17"))["requests"] == 0
    assert [record_of(client, response) for response in refused] == before


def test_the_others_of_a_refused_batch_stay_as_they_were(server, client, case_id):
    other = trace(case_id=f"other-{case_id[5:]}")
    body = {"traces": [trace(case_id=case_id), other, {"caseId": case_id}], case_id: "oops"}
    problem(client.post("/predict/batch", json=body), 422)
    [before] = records(client, other["case_id"])
    assert answer(erase(client, case_id))["requests"] == 1
    [after] = records(client, other["case_id"])
    assert after["request"]["traces"] == [None, other, before["request"]["traces"][2]]
    assert after["response"] == before["response"]
    assert case_id not in everything_stored(server)


def test_a_retried_batch_keeps_no_more_than_the_first(server, client, case_id):
    request = {"json": {"traces": [trace(), {case_id: 1}]}, "headers": {"Idempotency-Key": case_id}}
    first, again = (client.post("/predict/batch", **request) for _ in range(2))
    assert answer(again)["results"][0] == answer(first)["results"][0]
    assert answer(again)["results"][1]["code"] == "invalid_request"
    assert record_of(client, again)["request"]["traces"][0] == trace()
    assert case_id not in everything_stored(server)


def test_a_retry_after_part_of_its_batch_was_erased_stores_nothing_again(server, client, case_id):
    other = f"other-{case_id[5:]}"

    def send(*case_ids):
        body = {"traces": [trace(case_id=each) for each in case_ids]}
        return client.post("/predict/batch", json=body, headers={"Idempotency-Key": other})

    first = answer(send(case_id, other))
    answer(erase(client, case_id))
    assert answer(send(case_id, other))["results"] == [None, first["results"][1]]
    assert case_id not in everything_stored(server)
    assert problem(send("A", "B"), 409)["code"] == "idempotency_conflict"
    erased = answer(erase(client, other))
    assert (erased["requests"], erased["predictions"]) == (2, 1)
    assert "idempotent-replayed" not in send("A", "B").headers


def test_an_erasure_is_no_success_while_a_reader_keeps_the_bytes_on_disk(server, client, case_id):
    if not server.settings["database_url"].startswith("sqlite"):
        pytest.skip("only SQLite's files are scrubbed")
    client.post("/predict", json=trace(case_id=case_id))
    keyed = {"Idempotency-Key": case_id}
    with closing(sqlite3.connect(server.folder / "test.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM audit").fetchall()
        assert "bytes stay" in problem(erase(client, case_id, headers=keyed), 503)["detail"]
    assert case_id.encode() in on_disk(server)
    assert answer(erase(client, case_id, headers=keyed))["requests"] == 1
    assert case_id.encode() not in on_disk(server)
