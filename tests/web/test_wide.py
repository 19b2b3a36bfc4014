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
        assert view == "monitor" or HOSTILE in page.locator("main").text_content()
