"""What is on screen follows from the address, and no late answer changes it."""

import re

from playwright.sync_api import expect

from tests.web.browser import go_to, paste, settled
from tests.web.reading import RUNNING, activities, button, region, risk_of, shown_risk, steps


def test_a_reload_back_and_the_address_all_give_the_same_screen(visit):
    page, urls = paste(visit(), RUNNING), []
    page.on("request", lambda request: urls.append(request.url))
    page.get_by_label("Remove step 4").click()
    edited = shown_risk(page), steps(page)
    go_to(page, "uncertainty").get_by_label("Feature").first.select_option("Channel")
    go_to(page, "monitor").get_by_label("Period").select_option(label="Last 7 days")
    address = page.url
    page.reload()
    expect(page.get_by_label("Period")).to_have_value("7")
    page.go_back()
    expect(page.get_by_label("Feature").first).to_have_value("Channel")
    page.goto("about:blank")
    page.goto(address.replace("#monitor", "#case"))
    assert (shown_risk(page), steps(page)) == edited
    button(page, "Undo").click()
    assert steps(settled(page)) == activities(RUNNING)
    assert not [url for url in urls if "Register" in url.partition("#")[0]]


def test_undo_brings_back_the_work_that_another_case_replaced(visit):
    page = visit()
    page.get_by_label("Remove step 2").click()
    work = steps(page)
    for replace in (
        button(page, "New trace").click,
        lambda: page.get_by_label("Case", exact=True).select_option("1"),
        lambda: paste(page, ["Register"]),
    ):
        replace()
        assert steps(settled(page)) != work
        button(page, "Undo").click()
        assert steps(settled(page)) == work


def test_the_last_choice_wins_on_a_slow_line(visit, ask, examples):
    page = visit()
    picker = page.get_by_label("Case", exact=True)
    page.route("**/cases/*", lambda route: None)
    with page.expect_request("**/cases/*"):
        picker.select_option(str(len(examples)))  # The first open case.
    assert steps(page) == []
    with page.expect_event("requestfailed"):
        picker.select_option("1")
    assert (shown_risk(page), steps(page)) == (risk_of(ask(examples[1])), activities(examples[1]))
    expect(page.locator("h1")).to_have_text("Example 2")


def test_a_half_typed_field_does_not_carry_its_case_to_the_one_before(visit, examples):
    page = visit()
    page.get_by_label("Case", exact=True).select_option("1")
    settled(page).get_by_label("Amount").press_sequentially("77")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Example 1")
    assert steps(page) == activities(examples[0]) and "edited" not in page.url


def test_a_link_that_was_cut_short_says_so(visit):
    expect(visit(edited='{"events": [', wait=False).get_by_role("alert")).to_contain_text("cut short")


def test_the_buttons_of_an_outdated_answer_do_nothing(page, visit):
    patient = {"budget_ms": 60_000}
    page.route("**/explain", lambda route: route.continue_(post_data=route.request.post_data_json | patient))
    visit().route("**/explain", lambda route: None)
    page.get_by_label("Remove step 2").click()
    edited = steps(page)
    button(region(page, "What would change the outcome"), "Try it").first.click()
    assert steps(page) == edited


def test_a_server_that_hangs_times_out_and_the_old_figures_go(page, visit):
    page.clock.install()
    visit().route(re.compile("/predict$"), lambda route: None)
    with page.expect_request("**/predict"):
        page.get_by_label("Remove step 2").click()
    page.clock.fast_forward(16_000)
    answer = page.get_by_label("Prediction")
    expect(answer).to_have_text("The service did not answer within 15 seconds.Try again")
    page.unroute_all()
    button(answer, "Try again").click()
    expect(answer).to_contain_text("Credibly")
    expect(answer).to_be_focused()


def test_the_models_are_read_anew_for_each_view(page, visit, server):
    page.route(
        "**/models", lambda route: route.fulfill(json=server.client.get("/models").json()[:1]), times=1
    )
    models = visit("model").get_by_label("Model", exact=True).locator("option")
    expect(models).to_have_text(["demo"])
    go_to(page, "monitor")
    expect(models).to_have_text(["demo", "wide"])
