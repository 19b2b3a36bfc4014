import json
import re
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.web.browser import go_to, paste, settled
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


def test_it_opens_on_an_example_with_the_apis_answers(visit, ask, examples):
    page, answer = visit(), ask(examples[0], "/explain")
    assert steps(page) == activities(examples[0])
    assert shown_risk(page) == risk_of(answer)
    expect(region(page, "Risk along the trace").locator(".chart .dot")).to_have_count(len(steps(page)))
    expect(region(page, "Why this risk").locator("li").first).to_contain_text(
        answer["why"]["factors"][0]["sentence"]
    )
    expect(page.locator(".heading")).to_contain_text("Bad ending: The case reaches “Declined” or “Withdrawn”")


def test_trying_a_counterfactual_gives_the_risk_that_it_promised(page, visit):
    patient = {"budget_ms": 60_000}  # On a busy machine, the usual budget may find none.
    page.route("**/explain", lambda route: route.continue_(post_data=route.request.post_data_json | patient))
    visit()
    before, lane = shown_risk(page), page.locator(".lane").nth(1)
    promised = int(re.match(r"\d+", lane.locator(".caption strong").inner_text())[0])
    expect(lane.locator(".added, .removed, .replaced").first).to_be_visible()
    lane.get_by_role("button", name="Try it").dblclick(delay=300)
    assert shown_risk(page) == promised < before
    expect(page.locator(".change")).to_contain_text(f"from {before}%")
    page.get_by_role("button", name="Undo").click()
    assert shown_risk(page) == before
    expect(button(page, "Undo")).to_be_disabled()
    button(lane, "Try it").press("Enter")
    expect(region(settled(page), "What would change the outcome").locator(":focus")).to_have_count(1)


def test_the_diff_draws_every_kind_of_edit_in_its_column_up_to_the_outcome(visit):
    edits = [
        {"op": "delete", "position": 0, "activity": "A"},
        {"op": "replace", "position": 1, "activity": "X", "was": "B"},
        {"op": "move", "position": 3, "activity": "D", "to": 2},
        {"op": "insert", "position": 4, "activity": "Y"},
    ]
    lanes = visit("model").evaluate(
        """async (edits) => {
          const { diff } = await import("/static/case/diff.js");
          const answer = { probability: 0.5, decision: "abstain" };
          const events = (names) => names.map((activity) => ({ activity }));
          const counterfactuals = [{ ...answer, edits, events: events([..."XDCY"]) }];
          const [lanes] = diff({ events: events([..."ABCD", "Declined"]) }, { ...answer, counterfactuals });
          document.querySelector("main").prepend(lanes);
          while (!lanes.firstChild) await new Promise(requestAnimationFrame);
          const texts = (lane) => [...lane.children].map((cell) => cell.textContent);
          return [...lanes.querySelectorAll("ol")].map(texts);
        }""",
        edits,
    )
    assert lanes == [
        ["A", "B", "", "C", "D", ""],
        ["\N{MINUS SIGN} A", "→ X", "↔ D", "C", "\N{MINUS SIGN} D", "+ Y"],
    ]


def test_each_edit_gets_the_answer_for_the_edited_trace(visit, ask):
    page = paste(visit(), RUNNING)
    page.get_by_label("Step 4", exact=True).fill("Flag affordability")
    page.get_by_label("Amount").fill("45000")
    page.get_by_label("Days of silence").fill("3")
    page.keyboard.press("Tab")
    risk = shown_risk(page)
    edited = on_the_bench(page)
    assert edited["events"][3]["activity"] == "Flag affordability" and edited["as_of"]
    assert "45000" in str(edited)
    assert risk == risk_of(ask(edited))
    assert risk != risk_of(ask(RUNNING))
    chart = region(page, "Risk along the trace").get_by_role("group")
    chart.press("End")
    expect(chart.locator(".readout")).to_contain_text(re.compile(rf"After 3.d of silence.*Risk {risk}%"))
    chart.press("ArrowLeft")
    right_after = round(100 * ask(edited | {"as_of": None})["probability"])
    expect(chart.locator(".readout")).to_contain_text(f"4. Flag affordabilityRisk {right_after}%")


def test_a_steps_time_and_resource_are_edited_in_the_readers_own_zone(visit, ask):
    page = paste(visit(), ["Register", "Check credit", "Check documents"])
    button(page, "Give times").click()
    button(page, "Time and resource of step 2").click()
    page.get_by_label("Ended").fill("2099-07-01T12:00")
    page.get_by_label("Resource", exact=True).fill("Ann")
    button(page, "Set").click()
    expect(button(page, "Time and resource of step 3")).to_be_focused()
    edited = on_the_bench(page)
    assert edited["events"][2] == {
        "activity": "Check credit",
        "timestamp": "2099-07-01T10:00:00.000Z",
        "resource": "Ann",
    }
    assert shown_risk(page) == risk_of(ask(edited))


def test_what_is_shown_of_attributes_is_what_is_sent(visit):
    events = [{"activity": "Register", "attributes": {"Amount": 2000, "Note": "urgent"}}]
    page = paste(visit(), {"attributes": {"Amount": 1000}, "events": events})
    expect(page.get_by_label("Note")).to_have_value("urgent")
    page.get_by_label("Amount").fill("")
    page.keyboard.press("Tab")
    assert "Amount" not in str(on_the_bench(page))


def test_a_pasted_body_gets_the_apis_own_answer_from_the_model_that_it_names(visit, ask):
    body = {"model": "demo", "case_id": 2**53 + 1, "coverage": 0.999, "events": RUNNING["events"][::-1]}
    page, answer = paste(visit(model="wide"), body), ask(body)
    assert (answer["decision"], on_the_bench(page)["case_id"]) == ("abstain", "9007199254740993")
    expect(page.get_by_label("Model", exact=True)).to_have_value("demo")
    expect(tile(page, "Decision")).to_contain_text("Undecided")
    expect(page.get_by_label("Prediction").locator("li")).to_have_text(
        [each["message"] for each in answer["warnings"]]
    )
    assert "time order" in answer["warnings"][0]["message"]


def test_an_engines_response_is_read_as_it_comes(visit):
    page, times = visit(), ("2026-03-02T09:00:00Z", "2026-03-02T10:00:00Z")

    def row(name, *keys):
        return dict(zip(keys, (name, "userTask", *times), strict=True))

    older = ("activityId", "activityType", "startTime", "endTime")
    newer = ("elementId", "type", "startDate", "endDate")
    for name, response in {
        "Register": [row("Register", *older)],
        "Check credit": {"data": [row("Check credit", *older)], "total": 1, "start": 0},
        "Send offer": {"items": [row("Send offer", *newer)], "page": {"totalItems": 1}},
    }.items():
        assert steps(paste(page, response)) == [name]


def test_a_settled_outcome_has_no_interval(visit):
    page = paste(visit(), ["Register", "Declined"])
    expect(tile(page, "Risk")).to_have_text("Risk100%Known, not predicted")


def test_a_trace_is_built_and_rearranged_by_keyboard_alone(visit, ask):
    page = visit()

    def press_on(name, key="Enter", way="Tab"):
        for _ in range(80):
            if (
                page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")
                == name
            ):
                return page.keyboard.press(key)
            page.keyboard.press(way)
        raise AssertionError(f"{way} never reached {name}")

    press_on("New trace")
    expect(page.get_by_text("Add a step, or choose a case")).to_be_visible()
    press_on("Activity to add", "Home")
    for activity in ("Register", "Check credit", "Check documents", "Send reminder"):
        page.keyboard.type(f"{activity}\n")
    press_on("Remove step 4", way="Shift+Tab")
    press_on("Move step 3 up", way="Shift+Tab")
    assert steps(page) == ["Register", "Check documents", "Check credit"]
    assert shown_risk(page) == risk_of(ask(json.loads(parse_qs(page.url)["edited"][0])))
    expect(page.get_by_label("Days of silence")).to_be_visible()
    press_on("Risk after each event. The arrow keys read out its values.", "ArrowRight")
    expect(page.locator(".readout")).to_contain_text("2. Check documents")


def test_a_violation_late_in_a_case_is_in_sight(visit):
    page = paste(visit(), ["Register", *["Check documents"] * 28, "Lower rate"])
    expect(page.locator(".steps .at_risk").first).to_be_in_viewport(ratio=1)


def test_rules_are_marked_at_their_events(visit):
    page = paste(visit(), ["Register", "Lower rate", "Check documents", "Check credit", "Send offer"])
    expect(page.locator(".steps li").nth(1)).to_contain_text(re.compile("Violated: .*Lower rate"))
    expect(page.locator(".steps li").nth(4)).to_contain_text("Pending")
    expect(region(page, "Rules")).to_contain_text("Violated at step 2")


@pytest.mark.parametrize(
    ("text", "named"),
    [('{"events": [', "JSON"), ('{"events": [{"activity": "A", "timestamp": "soon"}]}', "timestamp")],
)
def test_bad_json_names_the_cause_and_loses_nothing(visit, text, named):
    page = visit()
    before, dialog = steps(page), page.get_by_role("dialog")
    page.get_by_role("button", name="Paste or edit JSON").click()
    page.keyboard.insert_text(text)
    dialog.get_by_role("button", name="Load").click()
    expect(dialog.get_by_role("alert")).to_contain_text(named)
    expect(dialog.get_by_role("textbox")).to_have_value(text)
    assert steps(page) == before


def test_trying_things_on_a_real_case_is_no_prediction_and_is_erased_with_it(visit, server):
    def monitored():
        rows = server.client.get("/uncertainty").json()
        return sum(row["n"] for row in rows), server.client.get("/uncertainty/cases").json()

    case = {"model": "demo", "case_id": "to-erase"}
    server.client.post("/predict", json={**RUNNING, **case}).raise_for_status()
    before = monitored()
    page = paste(visit(), {**RUNNING, **case, "attributes": {"Purpose": "a private matter"}})
    page.get_by_label("Remove step 4").click()
    go_to(settled(page), "uncertainty")
    assert monitored() == before
    assert "a private matter" in server.client.get("/audit", params={"limit": 20}).text
    server.client.post("/audit/erasures", json=case).raise_for_status()
    assert "a private matter" not in server.client.get("/audit", params={"limit": 20}).text


@pytest.mark.parametrize("then", ["comes back to it", "edits it"])
def test_an_erased_case_leaves_the_bench_and_is_not_sent_again(visit, server, then):
    case = {"model": "demo", "case_id": "on-the-bench"}
    page = paste(visit(), RUNNING | case)
    if then == "comes back to it":
        go_to(page, "monitor")
    server.client.post("/audit/erasures", json=case).raise_for_status()
    if then == "comes back to it":
        page.go_back()
    else:
        page.get_by_label("Remove step 4").click()
    expect(page.get_by_role("alert")).to_have_text("This case is no longer kept.")
    assert steps(page) == [] and "Register" not in page.url
    assert server.client.get("/audit", params={"case_id": case["case_id"]}).json()["items"] == []
