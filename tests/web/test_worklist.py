import re
import time

import pytest
from playwright.sync_api import expect

from app.eventlog.as_json import iso_time
from app.units import DAY
from tests.servers import eventually
from tests.web.browser import LONG_ID, go_to, paste, settled
from tests.web.reading import (
    RUNNING,
    activities,
    button,
    on_the_bench,
    region,
    risk_of,
    shown_risk,
    steps,
    tile,
)


@pytest.fixture
def listed(server):
    return lambda **query: server.client.get("/cases", params={"model": "demo", **query}).json()


def ids(page, panel="Cases that can be saved"):
    return region(page, panel).locator("tbody th")


def ids_in(answer):
    return [item["case_id"] for item in answer["items"]]


def test_a_work_key_starts_on_the_worklist_with_its_totals_and_pages(visit, listed):
    page, all_cases = visit("", role="work"), ids_in(listed(lost=False))
    expect(ids(page)).to_have_text(all_cases[:20])
    expect(tile(page, "At risk")).to_have_text(f"At risk{listed(lost=False, decision='at_risk')['total']}")
    savable = region(page, "Cases that can be saved")
    button(savable, "Next").click()
    expect(savable).to_contain_text(f"21 to 40 of {len(all_cases)}")
    page.reload()
    expect(ids(page)).to_have_text(all_cases[20:40])
    button(savable, "Previous").click()
    expect(ids(page)).to_have_text(all_cases[:20])


def test_an_admin_starts_on_the_worklist_unless_it_is_empty(visit):
    expect(visit("").locator("h1")).to_have_text("Worklist")
    expect(visit("", model="wide").locator("h1")).to_have_text("Example 1")


def test_filters_and_search_narrow_the_list_and_last_through_a_visit_to_a_case(visit, listed):
    page = visit("worklist")
    page.get_by_label("Only where").fill("Channel:web")
    page.keyboard.press("Enter")
    page.get_by_label("Decision").select_option("at_risk")
    found = ids_in(listed(lost=False, where="Channel:web", decision="at_risk", limit=20))
    assert found
    expect(ids(page)).to_have_text(found)
    page.get_by_label("Search").fill(found[-1])
    expect(ids(page)).to_have_text(found[-1:])
    ids(page).get_by_role("link").tap()
    expect(page.locator("h1")).to_have_text(f"Case {found[-1]}")
    page.go_back()
    expect(ids(page)).to_have_text(found[-1:])
    expect(button(page, "Remove the filter Channel:web")).to_be_visible()


@pytest.mark.parametrize("width", [1280, 400])
def test_a_long_id_leaves_its_row_in_sight_and_opens(page, visit, width):
    page.set_viewport_size({"width": width, "height": 1200})
    row = region(visit("worklist", q="xxxx"), "Cases that can be saved").locator("tbody tr")
    expect(row.locator(".badge")).to_be_in_viewport(ratio=1)
    row.get_by_role("link").click()
    expect(page.locator("h1")).to_have_text(f"Case {LONG_ID}")
    assert steps(settled(page)) == ["Register"]
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("dots", [".", ".."])
def test_an_id_that_reads_as_a_folder_opens(visit, server, dots):
    case = {"model": "demo", "case_id": dots}
    server.client.post("/predict", json=RUNNING | case).raise_for_status()
    assert steps(visit(case=dots)) == activities(RUNNING)
    server.client.post("/audit/erasures", json=case).raise_for_status()


def test_an_erased_case_leaves_the_models_uncertainty_in_view(visit):
    page = visit("uncertainty", case="long-gone", wait=False)
    expect(page.get_by_role("alert")).to_have_text("This case is no longer kept.")
    expect(region(page, "All cases (PDP)").locator(".dot").first).to_be_visible()


def test_a_stored_case_opens_as_of_now_until_it_is_erased(visit, server, listed, ask):
    case = {"model": "demo", "case_id": "in-a-batch"}
    server.client.post("/predict/batch", json={"traces": [RUNNING | case]}).raise_for_status()
    eventually(lambda: listed(q="in-a-batch")["total"])
    page = visit("worklist", role="work", q="in-a-batch")
    ids(page).get_by_role("link").click()
    assert (shown_risk(page), steps(page)) == (risk_of(ask(case)), activities(RUNNING))
    server.client.post("/audit/erasures", json=case).raise_for_status()
    page.get_by_label("Remove step 4").click()
    expect(page.get_by_role("alert")).to_have_text("This case is no longer kept.")
    assert "Register" not in page.url
    assert server.client.get("/audit", params={"case_id": "in-a-batch"}).json()["items"] == []


def test_a_stored_case_that_was_edited_as_json_goes_with_its_erasure(visit, server):
    case = {"model": "demo", "case_id": "edited-as-json"}
    server.client.post("/predict", json=RUNNING | case).raise_for_status()
    page = visit(role="work", case=case["case_id"])
    trace = on_the_bench(page)
    assert steps(paste(page, trace | {"events": trace["events"][:2]})) == activities(RUNNING)[:2]
    server.client.post("/audit/erasures", json=case).raise_for_status()
    page.reload()
    expect(page.get_by_role("alert")).to_have_text("This case is no longer kept.")
    assert "Register" not in page.url
    assert server.client.get("/audit", params={"case_id": case["case_id"]}).json()["items"] == []


def test_due_times_are_shown_and_lost_cases_stand_apart(visit, server, listed):
    ages = {"savable": 3 * DAY, "lost": 15 * DAY}
    events = [
        {"case_id": name, "activity": "Wait", "timestamp": iso_time(time.time() - age)}
        for name, age in ages.items()
    ]
    server.client.post("/events", json={"model": "wide", "events": events}).raise_for_status()
    eventually(lambda: listed(model="wide")["total"] == 2)
    page = visit("worklist", model="wide")
    expect(region(page, "Lost cases").locator("tbody tr")).to_have_text([re.compile("^lost.*Due 5.d ago")])
    expect(region(page, "Cases that can be saved").locator("tbody tr")).to_have_text(
        [re.compile("^savable.*Due in 7.d")]
    )
    page.get_by_label("Decision").select_option("on_track")
    expect(region(page, "Lost cases")).to_contain_text("No case matches.")
    page.get_by_label("Decision").select_option("")
    ids(settled(page)).get_by_role("link").click()
    expect(tile(page, "Due")).to_contain_text(re.compile("in 7.d"))
    for name in ages:
        server.client.post("/audit/erasures", json={"model": "wide", "case_id": name}).raise_for_status()


def test_a_closed_case_shows_the_ending_that_was_reported(visit, server):
    case = {"model": "demo", "case_id": "reported-bad"}
    server.client.post("/predict", json=RUNNING | case).raise_for_status()
    server.client.post("/outcomes", json=case | {"outcome": "undesired"}).raise_for_status()
    page = visit(case="reported-bad")
    expect(tile(page, "Risk")).to_have_text("Risk100%Known, not predicted")
    expect(page.get_by_role("alert")).to_have_count(0)
    ice = region(go_to(page, "uncertainty"), "This case (ICE)")
    expect(ice).to_contain_text("This case is closed")
    go_to(page, "case").get_by_label("Finished").uncheck()
    go_to(page, "uncertainty")
    expect(ice.locator(".dot").first).to_be_visible()
    server.client.post("/audit/erasures", json=case).raise_for_status()


def test_an_edit_reopens_a_closed_case(visit, server):
    case = {"model": "demo", "case_id": "closed-and-edited"}
    server.client.post("/predict", json=RUNNING | case).raise_for_status()
    server.client.post("/outcomes", json=case | {"outcome": "undesired"}).raise_for_status()
    page = visit(case=case["case_id"])
    page.get_by_label("Amount").fill("7000")
    page.get_by_label("Amount").press("Tab")
    expect(page.get_by_label("Finished")).not_to_be_checked()
    expect(tile(settled(page), "Risk")).not_to_contain_text("Known, not predicted")
    server.client.post("/audit/erasures", json=case).raise_for_status()


def test_a_case_that_was_closed_too_late_has_no_time_left(visit, server):
    case = {"model": "wide", "case_id": "closed-late"}
    events = [{"activity": "Wait", "timestamp": iso_time(time.time() - 15 * DAY)}]
    ended = {"events": events, "finished": True, "as_of": iso_time(time.time())}
    server.client.post("/predict", json=case | ended).raise_for_status()
    page = visit(model="wide", case="closed-late")
    expect(tile(page, "Risk")).to_contain_text("100%")
    expect(tile(page, "Due")).to_contain_text("The deadline was")
    server.client.post("/audit/erasures", json=case).raise_for_status()
