import json
import re

import pytest

from tests.api.traces import answer, problem, trace
from tests.servers import eventually


def example_requests(client):
    """Each route of the OpenAPI document, filled in with its examples."""
    for path, methods in answer(client.get("/openapi.json"))["paths"].items():
        for method, operation in methods.items():
            examples = {
                each["name"]: each["example"] for each in operation.get("parameters", ()) if "example" in each
            }
            content = operation.get("requestBody", {}).get("content", {})
            query = {name: value for name, value in examples.items() if f"{{{name}}}" not in path}
            body = content["application/json"]["example"] if content else None
            yield {"method": method.upper(), "url": path.format(**examples), "params": query, "json": body}


def expected_status(role, method, url):
    if url in ("/healthz", "/readyz") or role == "admin":
        return 200
    if role not in ("read", "score", "work"):
        return 401
    if url.startswith("/cases"):
        return 200 if role == "work" else 403
    return 403 if url.startswith("/audit") or (method, role) == ("POST", "read") else 200


@pytest.mark.parametrize("role", ["admin", "work", "score", "read", "wrong", None])
def test_every_example_works_for_the_roles_that_may_call_it(stranger, role):
    headers = {"Authorization": f"Bearer {role}-secret"} if role else {}
    requests = list(example_requests(stranger))
    assert len(requests) > 20
    for request in requests:
        response = stranger.request(**request, headers=headers)
        assert response.status_code == expected_status(role, request["method"], request["url"]), request


def test_a_refused_caller_is_audited_without_a_payload(client, stranger):
    response = stranger.post("/predict", json=trace(), headers={"X-API-Key": "read-secret"})
    record = answer(client.get(f"/audit/{response.headers['x-request-id']}"))
    assert (record["caller"], record["status"], record["request"]) == ("rita", 403, None)
    assert stranger.post("/predict", json=trace()).headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("foreign", [{"Host": "rebound.example"}, {"Origin": "https://elsewhere.example"}])
def test_without_keys_other_sites_are_refused_and_audited(default_server, foreign):
    client = default_server.client
    assert client.get("/audit", headers=foreign).json()["code"].startswith("foreign_")
    refused = client.post("/predict", json=trace(), headers=foreign)
    record = answer(client.get(f"/audit/{refused.headers['x-request-id']}"))
    assert record["response"]["code"].startswith("foreign_") and record["request"] is None


def test_a_key_in_any_encoding_is_only_wrong(stranger):
    problem(stranger.get("/models", headers={b"X-API-Key": "clé".encode("latin-1")}), 401)


def test_the_pages_need_no_key_and_load_nothing_from_elsewhere(stranger):
    assert "default-src 'none'" in stranger.get("/").headers["content-security-policy"]
    assets = re.findall(r'(?:src|href)="([^"]+)"', stranger.get("/docs").text)
    assert assets and all(asset.startswith("/") and stranger.get(asset).is_success for asset in assets)


def test_the_log_names_requests_but_no_case_payload_or_key(server, client, case_id):
    client.get("/audit", params={"case_id": case_id})
    request_id = answer(client.post("/predict", json=trace(case_id=case_id)))["request_id"]
    eventually(lambda: request_id in server.log)
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert next(line for line in lines if line["request_id"] == request_id)["caller"] == "ada"
    assert not re.search(f"{case_id}|Clerk 1|-secret", server.log)
