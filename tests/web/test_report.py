import re

import pytest
from playwright.sync_api import expect

from app.api.cards import model_card
from app.capabilities import CAPABILITIES
from app.counterfactuals.rule_cards import rule_cards
from app.eventlog.task import Task
from app.web.report import render_report
from tests.web.browser import HOSTILE, settled


@pytest.fixture
def open_report(page, tmp_path):
    def opened(card, rules):
        path = tmp_path / "report.html"
        path.write_text(render_report(card, rules), encoding="utf-8")
        page.goto(path.as_uri())
        return settled(page)

    return opened


def test_the_report_is_the_model_view_and_needs_no_other_file(page, visit, open_report, demo_bundle):
    served = visit("model").locator("main").inner_text()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    report = open_report(model_card(demo_bundle, CAPABILITIES), rule_cards(demo_bundle))
    assert report.locator("main").inner_text() == served
    assert demo_bundle.quality["outcome"]["verdict"] in served
    assert [url for url in requests if not url.startswith("data:")] == [report.url]


def test_names_cannot_break_out_of_the_report(open_report, demo_bundle):
    name = f"</script></title>$style{HOSTILE}"
    rule = {"rule": f"Init[{name}]", "sentence": name, "source": "user"}
    report = open_report(
        {**model_card(demo_bundle, CAPABILITIES), "name": name, "activities": [name]}, [rule]
    )
    expect(report.locator("h1")).to_have_text(name)
    expect(report.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        ({"longer_than": "P1Y35DT12H"}, "takes longer than 1 year 35 days 12 hours"),
        ({"due": "Promised", "clock": {"stops": ["Ship"]}}, "runs past its “Promised”, until “Ship”"),
        (
            {"longer_than": {"Low": "PT48H"}, "by": "impact", "clock": {"hours": "Mon-Fri 09:00-17:00"}},
            "longer than its impact allows (Low 48 hours), counting Mon-Fri 09:00-17:00",
        ),
    ],
)
def test_a_deadline_reads_as_it_was_written(open_report, demo_bundle, outcome, words):
    card = model_card(demo_bundle, CAPABILITIES)
    card["task"] = Task(name="late", log={"path": "log.csv"}, outcome=outcome).model_dump(mode="json")
    expect(open_report(card, []).locator(".facts").first).to_contain_text(words)


def test_an_evaluation_gives_its_log_its_comparison_and_its_own_figures(open_report, demo_bundle):
    measured = {"factuals": 100, "coverage": 1, "only_give_aways": 0.79}
    quality = demo_bundle.quality | {
        "evaluated": {"log": "june.csv", "at": "2031-06-15T12:00:00+00:00"},
        "mornings": {"top": 20, "days": [{}], "mean": {"model": 12.34, "random": 5}, "summary": "Each day."},
        "comparison": {
            "model": {"name": "new", "version": "b"},
            "against": {"name": "old", "version": "a"},
            "cases": 212,
            "result": "better",
            "verdict": "The new one is better.",
            "measures": [
                {
                    "key": "auc",
                    "name": "AUC",
                    "model": 0.81,
                    "against": 0.78,
                    "difference": 0.03,
                    "interval": [0.01, 0.05],
                }
            ],
        },
        "counterfactuals": demo_bundle.quality["counterfactuals"] | {"measured": measured},
    }
    report = open_report({**model_card(demo_bundle, CAPABILITIES), "quality": quality}, [])
    expect(report.locator(".heading")).to_contain_text(re.compile(r"evaluated on june\.csv, .*2031"))
    expect(report.locator(".facts").last).to_contain_text("only give-away steps79%")
    expect(report.locator("main")).not_to_contain_text("left them out")
    expect(report.locator(".verdict").first).to_have_text("The new one is better.")
    expect(report.get_by_label("Comparison")).to_contain_text("AUC0.8100.780+0.030+0.010 to +0.050")
    expect(report.get_by_label("Mornings")).to_contain_text("risk12.3At random5")
