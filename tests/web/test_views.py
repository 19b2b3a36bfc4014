import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from app.units import DAY
from tests.web.browser import VIEWS, go_to, settled
from tests.web.reading import button, region, steps

API = re.compile(
    r":\d+/(cases|predict|recommend|explain|conformance|uncertainty|processing-time|models/demo/)"
)


def axes(panel):
    return panel.locator(".chart").first.locator("text:not(.remark)").all_text_contents()


def test_every_curve_is_drawn_with_its_bands_and_profiles(visit, server):
    page = visit("uncertainty")
    ice, pdp = (page.get_by_role("region", name=name) for name in ("(ICE)", "(PDP)"))
    for target, features in server.client.get("/models/demo").json()["curves"].items():
        page.get_by_label("Prediction").first.select_option(target)
        for feature in features[:3]:
            page.get_by_label("Feature").first.select_option(feature)
            query = {"feature": feature, "target": target}
            points = server.client.get("/models/demo/pdp", params=query).json()["points"]
            expect(settled(page).get_by_role("alert")).to_have_count(0)
            expect(pdp.locator(".chart .dot")).to_have_class([f"dot {point['profile']}" for point in points])
            expect(pdp.locator(".chart .inner")).to_have_count(len(points))
            expect(pdp.locator(".chart .outer")).to_have_count(0 if target == "outcome" else len(points))
            expect(pdp.locator(".chart .solid")).to_have_count(3 * len(points))
            expect(ice.locator(".remark")).to_have_text("now")
            assert axes(ice) == axes(pdp)


def test_shap_is_shown_for_the_step_overall_and_by_profile(visit, server):
    page = visit("uncertainty")
    strongest = server.client.get("/models/demo/attribution").json()["features"][0]
    expect(page.get_by_label("Contributions to the width")).to_contain_text("activity")
    expect(page.get_by_label("Mean effect on the width").locator("li").first).to_contain_text(
        strongest["feature"]
    )
    figures = page.get_by_label("Mean effect on the width").locator("li > :last-child").all_inner_texts()
    assert len({figure.split()[-1] for figure in figures}) == 1
    page.get_by_label("Depends on").select_option(label="Amount")
    charts = page.get_by_role("region", name="Dependence by profile").locator(".chart")
    for at, profile in enumerate(("low", "medium", "high")):
        expect(charts.nth(at).locator(f".dot.{profile}").first).to_be_attached()


def test_the_monitor_shows_stored_answers_and_the_worst_case(visit, server):
    page = visit("monitor", role="read")
    answers = sum(row["n"] for row in server.client.get("/uncertainty?model=demo").json())
    expect(page.locator(".figure").first).to_have_text(str(answers))
    expect(page.get_by_role("region", name="Live coverage").locator(".chart .dot").first).to_be_visible()
    worst = server.client.get("/uncertainty/cases?model=demo").json()[0]
    expect(page.get_by_label("Open cases", exact=True).locator("tbody th").first).to_have_text(
        worst["case_id"]
    )


def test_a_coverage_is_read_out_with_the_count_of_its_own_group(visit, server):
    chart = region(visit("monitor"), "Live coverage").get_by_role("group")
    chart.press("Home")
    first = server.client.get("/uncertainty?model=demo&step=2h").json()[0]
    assert first["n_undesired"] < first["n_labelled"]
    expect(chart).to_contain_text(re.compile(f"Undesired endings.*Of {first['n_undesired']} answer"))


def test_a_period_is_as_long_as_it_says(page, visit):
    with page.expect_request("**/uncertainty?*") as asked:
        visit("monitor", days=1)
    since = int(parse_qs(urlsplit(asked.value.url).query)["from"][0]) / 1000
    assert time.time() - since == pytest.approx(DAY, abs=120)


def test_a_model_that_nobody_has_asked_has_an_empty_monitor(visit):
    expect(visit("monitor", model="wide", role="read").locator(".empty")).to_contain_text(
        ["no answers", "No case is open"]
    )


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_shows_loading_then_an_error_and_recovers(page, visit, view):
    held = []
    page.route(API, lambda route: route.abort() if None in held else held.append(route))
    expect(visit(view, wait=False).get_by_text("Loading…").first).to_be_visible()
    held.append(None)
    for route in held[:-1]:
        route.abort()
    page.locator("main:has(.failure):not([aria-busy], :has([aria-busy]))").wait_for()
    expect(page.get_by_role("alert").first).to_contain_text("cannot be reached")
    page.unroute(API)
    retry = page.get_by_role("button", name="Try again")
    while retry.count():
        retry.first.click()
        settled(page)
    expect(page.locator(".chart .dot, tbody a").first).to_be_visible()


def test_a_refusal_that_would_only_be_repeated_offers_no_second_try(visit):
    page = visit(pasted='{"events": ["Register"], "attributes": {"Amount": "much"}}')
    expect(page.get_by_role("alert").first).to_contain_text("Amount")
    expect(page.get_by_label("Amount")).to_have_value("much")
    expect(button(page, "Try again")).to_have_count(0)


def test_a_tap_reads_out_the_point_under_it(page, visit):
    page.set_viewport_size({"width": 400, "height": 800})
    chart = region(visit(), "Risk along the trace")
    for nth in (4, 2):
        chart.locator(".chart .dot").nth(nth).tap()
        expect(chart.locator(".readout")).to_contain_text(f"{nth + 1}. {steps(page)[nth]}")


def test_the_rules_can_be_searched(visit, server):
    rules = region(visit("model"), "Rules")
    rules.get_by_role("searchbox").fill("OFFER lower")
    named = [each["rule"] for each in server.client.get("/models/demo/rules").json()]
    found = [rule for rule in named if "offer" in rule and "Lower" in rule]
    assert 0 < len(found) < len(named)
    expect(rules.locator("code")).to_have_text(found)
    rules.page.reload()
    expect(rules.get_by_role("searchbox")).to_have_value("OFFER lower")
    expect(rules.locator("code")).to_have_text(found)


def test_the_policy_forbids_inline_script_and_markup_from_strings(page, visit, server):
    policy = server.client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    refusal = visit("model").evaluate(
        "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    )
    assert refusal == "TypeError"
    assert "TrustedHTML" in page.faults.pop()


@pytest.mark.parametrize("width", [1280, 400])
def test_no_view_is_wider_than_the_window(page, visit, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit("model")
    for view in VIEWS:
        assert go_to(page, view).evaluate("document.documentElement.scrollWidth") == width
