"""A model of 400 activities, a trace of 200 events, and names that are markup."""

from playwright.sync_api import expect

from tests.web.browser import HOSTILE, VIEWS, go_to, long_trace, paste, settled


def test_a_long_trace_can_be_read_and_edited(visit):
    page = paste(visit(model="wide"), long_trace())
    expect(page.locator("#activities option")).to_have_count(400)
    expect(page.get_by_role("region", name="Risk along the trace").locator(".chart .dot")).to_have_count(200)
    page.get_by_label("Activity to add").fill("Call")
    page.keyboard.press("Enter")
    expect(settled(page).get_by_label("Step 201", exact=True)).to_be_in_viewport()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_markup_in_names_stays_text_in_every_view_of_a_narrow_window(page, visit):
    page.set_viewport_size({"width": 400, "height": 800})
    trace = long_trace(6)
    paste(
        visit(model="wide"),
        {**trace, "events": [*trace["events"], trace["events"][-1] | {"activity": HOSTILE}]},
    )
    for view in VIEWS:
        go_to(page, view)
        expect(page.locator("main img")).to_have_count(0)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 400
        assert view in ("worklist", "monitor") or HOSTILE in page.locator("main").text_content()


def drawn(page, module, call, argument):
    """Put on the page what a module's function makes of made-up figures."""
    script = f"""async (given) => {{
      const [{{ put }}, module] = await Promise.all([import("/static/dom.js"), import("/static/{module}")]);
      put(document.querySelector("main"), module.{call});
    }}"""
    page.evaluate(script, argument)
    return page.locator("main")


def test_many_long_values_keep_their_points_and_get_labels_that_differ(visit):
    kinds = (
        "Turning & Milling - Machine {}",
        "Turning - Machine {}",
        "Review section {} of the building permit",
    )
    values = [kind.format(number) for kind in kinds for number in range(8, 16)]
    points = [{"value": value, "contribution": 60, "profile": "low"} for value in values]
    charts = drawn(
        visit("model"),
        "uncertainty/shap.js",
        "dependenceCharts(given)",
        {"feature": "x", "dependence": points},
    )
    expect(charts.locator(".chart .dot")).to_have_count(len(values))
    labels = charts.locator(".chart").first.locator("text[transform]").all_text_contents()
    assert len(set(labels)) == 19 and labels[-1] == "(other)"


def test_edits_far_apart_are_all_in_sight(page, visit):
    page.set_viewport_size({"width": 400, "height": 800})
    events = [{"activity": f"Step {number}"} for number in range(13)]
    answer = {"probability": 0.5, "decision": "abstain"}
    found = [
        answer | {"events": events[1:], "edits": [{"op": "delete", "position": at, "activity": "Step"}]}
        for at in (1, 6, 11)
    ]
    lanes = drawn(
        visit("model"),
        "case/diff.js",
        "diff(...given)",
        [{"events": events}, answer | {"counterfactuals": found}],
    )
    for nth in range(3):
        expect(lanes.locator(".removed").nth(nth)).to_be_in_viewport(ratio=1)
