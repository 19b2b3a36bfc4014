import re

import pytest
from playwright.sync_api import expect

from tests.web.browser import go_to, paste
from tests.web.conftest import KEYS
from tests.web.reading import RUNNING, activities, button, steps


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def test_a_wrong_or_replaced_key_brings_the_form_and_then_the_same_screen(visit):
    page = visit(role=None)
    sign_in(page, "not-the-key")
    expect(page.get_by_role("alert")).to_contain_text("does not accept this key")
    sign_in(page, KEYS["score"])
    paste(page, RUNNING).evaluate("sessionStorage['counterflow-key'] = 'replaced'")
    page.get_by_label("Remove step 4").click()
    expect(page.get_by_role("alert")).to_have_text(
        "The service does not accept this key. It may have been replaced."
    )
    sign_in(page, KEYS["score"])
    expect(page.get_by_text("Credibly")).to_be_visible()
    assert steps(page) == activities(RUNNING)[:3]


def test_signing_out_drops_the_key_and_all_data(visit):
    page = paste(visit(), RUNNING)
    button(page, "Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    assert "Register" not in page.url + page.content() and page.evaluate("sessionStorage.length") == 0
    page.go_back()
    expect(page.get_by_label("API key")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_count(0)


def test_back_does_not_reach_what_was_open_before_signing_out(visit):
    page = go_to(paste(visit(), RUNNING), "model")
    assert "Register" in page.url
    button(page, "Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    page.go_back()
    expect(page).not_to_have_url(re.compile("Register"))
    assert page.evaluate("history.state") is None


@pytest.mark.parametrize(
    ("role", "views"),
    [
        ("read", ["Uncertainty", "Monitor", "Model"]),
        ("score", ["Case", "Uncertainty", "Monitor", "Model"]),
        ("work", ["Worklist", "Case", "Uncertainty", "Monitor", "Model"]),
    ],
)
def test_a_key_gets_the_views_that_its_role_allows_and_no_refusal(page, visit, role, views):
    statuses = set()
    page.on("response", lambda response: statuses.add(response.status))
    expect(visit(role=role).get_by_role("navigation").get_by_role("link")).to_have_text(views)
    for view in views:
        expect(go_to(page, view).get_by_role("alert")).to_have_count(0)
    assert statuses == {200}
