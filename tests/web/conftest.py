import os

import pytest
from playwright.sync_api import expect

from tests.servers import Server
from tests.web.browser import chromium, send_traffic, settled, train_wide

ADMIN_KEY, SCORE_KEY = "admin-secret-for-tests", "score-secret-for-tests"
PATIENCE_MS = 60_000  # A busy machine is no failure.


@pytest.fixture(scope="package")
def browser():
    if not os.environ.get("COUNTERFLOW_TEST_BROWSER"):
        pytest.skip("set COUNTERFLOW_TEST_BROWSER=1 to test in Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server(browser, demo_models, tmp_path_factory):
    models = tmp_path_factory.mktemp("models")
    (models / "demo").symlink_to(demo_models / "demo")
    train_wide(models)
    with Server(models, api_keys=f"ada:admin:{ADMIN_KEY},sam:score:{SCORE_KEY}") as running:
        running.client.headers["X-API-Key"] = ADMIN_KEY
        send_traffic(running.client)
        yield running


@pytest.fixture
def page(browser):
    """A tab on which a script error, an alert, a breach of the policy or a foreign request fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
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
    def open_view(view="case", model="demo", key=ADMIN_KEY, wait=True):
        remembered = {"counterflow-model": model} | ({"counterflow-key": key} if key else {})
        page.add_init_script(f"Object.assign(sessionStorage, {remembered})")
        page.goto(f"{server.url}/#{view}")
        return settled(page) if wait else page

    return open_view
