import json
import re

import pytest
from playwright.sync_api import expect

from app.demo.simulator import simulate
from app.eventlog.as_json import trace_json
from tests.web.browser import go_to, paste, settled

RUNNING = trace_json(simulate(1, seed=11)[0].prefix(4)._replace(case_id=None))


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def steps(page):
    return page.locator(".steps input").evaluate_all("inputs => inputs.map(input => input.value)")


def shown_risk(page):
    return int(
        re.match(r"\d+", settled(page).locator(".tile", has_text="Credibly").locator(".figure").inner_text())[
            0
        ]
    )


@pytest.fixture
def ask(server):
    def answer(trace, path="/predict"):
        return (
            server.client.post(path, json={**trace, "model": "demo", "what_if": True})
            .raise_for_status()
            .json()
        )

    return answer


@pytest.fixture
def example(server):
    return server.client.get("/models/demo").json()["examples"][0]


def risk_of(answer):
    return pytest.approx(100 * answer["probability"], abs=0.5)


def test_it_opens_on_an_example_with_the_apis_answers(visit, ask, example):
    page = visit()
    assert steps(page) == [event["activity"] for event in example["events"]]
    assert shown_risk(page) == risk_of(ask(example))
    expect(region(page, "Risk along the trace").locator(".chart .dot")).to_have_count(len(example["events"]))


def test_trying_a_counterfactual_gives_the_risk_that_it_promised(page, visit):
    patient = {"budget_ms": 60_000}  # On a busy machine, the usual budget may find none.
    page.route("**/explain", lambda route: route.continue_(post_data=route.request.post_data_json | patient))
    visit()
    before, threads = shown_risk(page), page.locator(".threads").nth(1)
    promised = int(re.match(r"\d+", threads.locator(".caption strong").inner_text())[0])
    expect(threads.locator(".added, .removed, .replaced").first).to_be_visible()
    threads.get_by_role("button", name="Try it").click()
    assert shown_risk(page) == promised < before
    expect(page.locator(".change")).to_contain_text(f"from {before}%")
    page.get_by_role("button", name="Undo").click()
    assert shown_risk(page) == before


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
          while (!lanes.firstChild) await new CoverageGroup(requestAnimationFrame);
          const texts = (threads) => [...threads.children].map((cell) => cell.textContent);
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
    page.get_by_role("button", name="Paste or edit JSON").click()
    edited = json.loads(page.get_by_role("dialog").get_by_role("textbox").input_value())
    assert edited["events"][3]["activity"] == "Flag affordability" and edited["as_of"]
    assert "45000" in json.dumps(edited)
    assert risk == risk_of(ask(edited))
    assert risk != risk_of(ask(RUNNING))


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
    assert shown_risk(page) == risk_of(ask({"events": steps(page)}))
    press_on("Risk after each event. The arrow keys read out its values.", "ArrowRight")
    expect(page.locator(".readout")).to_contain_text("2. Check documents")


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
        go_to(page, "case")
    else:
        page.get_by_label("Remove step 4").click()
    expect(page.locator("option:checked", has_text="has been erased")).to_have_count(1)
    assert steps(settled(page)) == []
    assert server.client.get("/audit", params={"case_id": case["case_id"]}).json()["items"] == []
