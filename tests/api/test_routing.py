"""Routes are ordinary FastAPI routes, and each is guarded and audited without asking."""

import re
import sys
from pathlib import Path

import pytest
from fastapi import FastAPI

from app.api.routing import guarded_router, require_guarded
from tests.api.conftest import KEYS
from tests.api.traces import answer, problem, trace
from tests.servers import Server, environment


class ProbeServer(Server):
    def start(self):
        root = Path(__file__).parents[2]
        command = [sys.executable, "-m", "uvicorn", "--factory", "tests.api.probes:app_with_probes"]
        settings = environment(models=self.models, **self.settings)
        return self.launch([*command, "--app-dir", root, "--port", self.port], settings)


@pytest.fixture(scope="module")
def client(demo_models):
    with ProbeServer(demo_models, api_keys=KEYS) as server:
        server.client.headers["X-API-Key"] = "admin-secret"
        yield server.client


def record_of(client, response):
    return answer(client.get(f"/audit/{response.headers['x-request-id']}"))


def test_a_post_has_path_parameters_and_dependencies(client):
    response = client.post("/probes/a/notes", json={"text": "hello"}, headers={"X-Tenant": "blue"})
    assert (response.status_code, response.json()) == (201, {"name": "a", "text": "hello", "tenant": "blue"})
    record = record_of(client, response)
    assert (record["path"], record["status"], record["response"]["tenant"]) == (
        "/probes/{name}/notes",
        201,
        "blue",
    )
    assert "x-tenant" in problem(client.post("/probes/a/notes", json={"text": "hello"}), 422)["detail"]


def test_middleware_sees_predictions(client):
    assert client.post("/predict", json=trace()).headers["content-encoding"] == "gzip"


def test_a_delete_needs_its_role_and_is_audited_under_its_case(client):
    problem(client.delete("/probes/c-9", headers={"X-API-Key": "read-secret"}), 403)
    assert client.delete("/probes/c-9").status_code == 204
    (record,) = answer(client.get("/audit", params={"case_id": "c-9"}))["items"]
    assert (record["caller"], record["status"], record["request"]) == ("ada", 204, {"case_id": "c-9"})


def test_a_body_is_recorded_and_erased_under_the_case_in_its_path(client):
    response = client.post("/probes/c-7/remarks", json={"text": "private"})
    assert record_of(client, response)["request"] == {"case_id": "c-7", "body": {"text": "private"}}
    assert answer(client.post("/audit/erasures", json={"case_id": "c-7"}))["requests"] == 1
    assert record_of(client, response)["request"] is None


def test_a_fault_in_a_route_is_a_problem_document_with_an_id(client):
    response = client.get("/probes/broken")
    assert "secret" not in problem(response, 500)["detail"] and response.headers["x-request-id"]


def test_every_route_needs_a_key_and_all_methods_but_get_are_audited(client):
    paths = answer(client.get("/openapi.json"))["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert ("delete", "/probes/{case_id}") in routes
    for method, path in routes:
        refused = client.request(method, re.sub("{.*?}", "x", path), headers={"X-API-Key": "wrong"})
        assert refused.status_code == (200 if path in ("/healthz", "/readyz") else 401), path
        if method != "get":
            assert record_of(client, refused)["status"] == 401, path


def test_a_route_without_a_role_cannot_be_made():
    with pytest.raises(TypeError, match="states no role"):
        guarded_router("Probes").get("/open")(lambda: None)


def test_an_app_with_an_unguarded_route_does_not_start():
    app = FastAPI(redoc_url=None)
    app.delete("/open")(lambda: None)
    with pytest.raises(TypeError, match="/open is unguarded"):
        require_guarded(app)
