"""Recommendations, from the worklist to their impact."""

import re

from playwright.sync_api import expect

from tests.web.reading import region, tile


def points(share):
    return f"{round(100 * share):+}".replace("-", "\N{MINUS SIGN}").replace("+0", "0")


def test_the_first_case_of_the_worklist_opens_on_its_recommendation(visit, server, ask):
    items = server.client.get("/cases", params={"model": "demo", "limit": 20}).json()["items"]
    item = next(item for item in items if item["recommendation"] and item["recommendation"]["activity"])
    page, advice = visit("worklist"), ask({"case_id": item["case_id"]}, "/recommend")
    row = page.locator("tbody tr", has=page.get_by_role("link", name=item["case_id"], exact=True))
    expect(row).to_contain_text(item["recommendation"]["activity"] + points(item["recommendation"]["gain"]))
    row.get_by_role("link").click()
    panel, best, likeliest = region(page, "What to do now"), advice["options"][0], advice["next"][0]
    expect(panel.locator(".verdict")).to_have_text(advice["recommendation"]["summary"])
    expect(panel.locator("tbody tr").first.locator("td")).to_have_text(
        [
            points(best["gain"]),
            f"{points(best['gain_low'])} to {points(best['gain_high'])}",
            f"{best['probability']:.0%}",
            f"{best['evidence']:,}",
        ]
    )
    expect(panel.locator(".chip").first).to_have_text(
        f"{likeliest['activity']} {likeliest['probability']:.0%}"
    )


def test_the_model_view_gives_each_actions_raw_and_adjusted_effect(visit, server):
    actions = server.client.get("/models/demo").json()["quality"]["recommendations"]["actions"]
    rows = region(visit("model"), "What each action does").locator("tbody tr")
    expect(rows.locator("th")).to_have_text([action["name"] for action in actions])
    expect(rows.locator("strong")).to_have_text([points(action["risk"]["adjusted"]) for action in actions])


def test_the_monitor_gives_the_impact_and_the_live_quality(page, visit, server):
    measured = server.client.get("/impact?model=demo").json() | {
        "control_group": 0.1,
        "advised": {"cases": 900, "undesired_rate": 0.2},
        "control": {"cases": 100, "undesired_rate": 0.3},
        "gain": 0.1,
        "gain_low": 0.02,
        "gain_high": 0.18,
    }
    page.route("**/impact?*", lambda route: route.fulfill(json=measured))
    expect(tile(visit("monitor"), "Gain for each case")).to_contain_text("+10+2 to +18")
    expect(tile(page, "Control group")).to_contain_text("30%Ended badly, of 100 cases")
    [live] = server.client.get("/uncertainty?model=demo&step=1400w").json()
    figures = f"{live['cases_judged']}{live['rate_predicted']:.0%}{live['rate_actual']:.0%}{live['auc']:.3f}"
    expect(region(page, "Live quality").locator("tbody tr")).to_have_text(
        re.compile(rf"\(serving\){figures}")
    )
