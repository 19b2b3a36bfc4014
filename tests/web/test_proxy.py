"""The service under a path prefix, behind nginx with TLS, and called from a page of another origin."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.api.traces import answer, problem, trace
from tests.databases import require_postgres
from tests.deployment.neighbours import Nginx
from tests.servers import Server, eventually, free_port
from tests.web.browser import go_to, settled

PREFIX = "/tools/counterflow"
ADMIN, READER = {"X-API-Key": "admin-secret"}, {"X-API-Key": "read-secret"}


@pytest.fixture(scope="module")
def behind(demo_models):
    """nginx and its one live replica, which lets pages from nginx's origin call it directly."""
    require_postgres()
    keys = "ada:admin:admin-secret,rob:read:read-secret"
    with closing(Server(demo_models, api_keys=keys, root_path=f"{PREFIX}/")) as server:
        nginx = Nginx([free_port(), server.port], PREFIX)
        server.settings["cors_origins"] = f"https://127.0.0.1:{nginx.port}/"
        server.start().wait()
        with nginx:
            yield nginx, server


@pytest.fixture
def tab(browser):
    context = browser.new_context(ignore_https_errors=True)
    context.add_init_script("sessionStorage['counterflow-key'] = 'admin-secret'")
    yield context.new_page()
    context.close()


def test_the_workbench_and_the_docs_work_under_the_prefix(behind, tab):
    nginx, _ = behind
    responses = []
    tab.on("response", responses.append)
    tab.goto(nginx.url)
    settled(tab)
    go_to(tab, "model")
    tab.goto(f"{nginx.url}/docs")
    expect(tab.get_by_text("/predict/batch").first).to_be_visible()
    assert [each.url for each in responses if each.status >= 400] == []
    assert answer(nginx.client.get("/openapi.json"))["servers"] == [{"url": PREFIX}]


def test_a_redirect_keeps_tls_and_the_prefix(behind):
    nginx, _ = behind
    response = nginx.client.post("/predict/", json=trace(), headers=ADMIN, follow_redirects=True)
    assert answer(response)["decision"] and response.url == f"{nginx.url}/predict"


def test_roles_and_the_audit_log_are_as_without_a_prefix(behind):
    nginx, _ = behind
    reply = answer(nginx.client.post("/predict", json=trace(), headers=ADMIN))
    assert answer(nginx.client.get(f"/audit/{reply['request_id']}", headers=ADMIN))["path"] == "/predict"
    problem(nginx.client.get(f"/audit/{reply['request_id']}", headers=READER), 403)
    problem(nginx.client.post("/predict", json=trace()), 401)


def test_a_failover_is_logged_without_the_case_id(behind):
    nginx, _ = behind

    def has_failed_over():
        answer(nginx.client.get("/audit", params={"case_id": "Meier-17"}, headers=ADMIN))
        lines = (nginx.folder / "counterflow.log").read_text().splitlines()
        return any(f"{PREFIX}/audit " in line and "502, 200" in line for line in lines)

    problem(nginx.client.get("/cases/2026/Meier-17", headers=ADMIN), 404)
    eventually(has_failed_over)
    assert not any("Meier-17" in log.read_text() for log in nginx.folder.glob("*log"))


def test_a_page_of_a_listed_origin_reads_answers_and_refusals(behind, tab):
    nginx, server = behind
    call = """async ([url, key, trace]) => {
        const headers = { "X-API-Key": key, "Content-Type": "application/json", "Idempotency-Key": key };
        const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(trace) });
        return [response.status, response.headers.has("X-Request-Id")];
    }"""
    tab.goto(f"{nginx.url}/healthz")
    for key, status in (("admin-secret", 200), ("read-secret", 403), ("wrong", 401)):
        assert tab.evaluate(call, [f"{server.url}/predict", key, trace()]) == [status, True]


def test_other_origins_are_not_allowed(behind):
    _, server = behind
    headers = {"Origin": "https://other.example", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in server.client.options("/predict", headers=headers).headers
