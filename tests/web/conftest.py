import os
from urllib.parse import urlencode

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from app.settings import ROLES
from tests.servers import Server, eventually
from tests.web.browser import LONG_ID, chromium, send_traffic, settled, train_wide

KEYS = {role: f"{role}-secret-for-tests" for role in ROLES}
PATIENCE_MS = 60_000  # A busy machine is no failure.


@pytest.fixture(scope="package")
def browser():
    if not os.environ.get("COUNTERFLOW_TEST_BROWSER"):
        pytest.skip("set COUNTERFLOW_TEST_BROWSER=1 to test in Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server(browser, demo_models, common_folder):
    models = common_folder / "web-models"
    with FileLock(common_folder / "web.lock"):
        if not models.exists():
            models.mkdir()
            (models / "demo").symlink_to(demo_models / "demo")
            train_wide(models)
    with Server(models, api_keys=",".join(f"{role}:{role}:{key}" for role, key in KEYS.items())) as running:
        running.client.headers["X-API-Key"] = KEYS["admin"]
        send_traffic(running.client)
        eventually(
            lambda: running.client.get("/cases", params={"model": "demo", "q": LONG_ID}).json()["total"]
        )
        yield running


@pytest.fixture
def page(browser):
    """A tab on which a script error, an alert, a breach of the policy or a foreign request fails the test."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 900}, has_touch=True, timezone_id="Europe/Berlin"
    )
    tab, faults = context.new_page(), []
    tab.faults = faults
    tab.set_default_timeout(PATIENCE_MS)
    own = ("http://127.0.0.1:", "file:", "data:")
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    tab.on(
        "console",
        lambda line: line.type == "error" and "Failed to load" not in line.text and faults.append(line.text),
    )
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield tab
    context.close()
    assert not faults


@pytest.fixture
def visit(page, server):
    def open_view(view="case", role="admin", wait=True, **choices):
        if role:  # Only once, or a reload would sign in again.
            page.add_init_script(f"if (!name) name = sessionStorage['counterflow-key'] = '{KEYS[role]}'")
        page.goto(f"{server.url}/#{view}?{urlencode(choices)}")
        return settled(page) if wait else page

    return open_view


@pytest.fixture
def ask(server):
    def answer(trace, path="/predict"):
        body = {**trace, "model": "demo", "what_if": True}
        return server.client.post(path, json=body).raise_for_status().json()

    return answer


@pytest.fixture(scope="package")
def examples(server):
    return server.client.get("/models/demo").json()["examples"]
