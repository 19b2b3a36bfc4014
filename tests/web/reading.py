"""What a user reads on the page."""

import json
import re

import pytest

from app.demo.simulator import simulate
from app.eventlog.as_json import trace_json
from tests.web.browser import settled

RUNNING = trace_json(simulate(1, seed=11)[0].prefix(4)._replace(case_id=None))


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tile(page, name):
    return page.locator(".tile", has=page.locator("dt").get_by_text(name, exact=True))


def steps(page):
    return page.locator(".steps li > input").evaluate_all("inputs => inputs.map(input => input.value)")


def activities(trace):
    return [event["activity"] for event in trace["events"]]


def shown_risk(page):
    return int(re.match(r"\d+", tile(settled(page), "Risk").locator(".figure").inner_text())[0])


def risk_of(answer):
    return pytest.approx(100 * answer["probability"], abs=0.5)


def on_the_bench(page):
    button(page, "Paste or edit JSON").click()
    trace = json.loads(page.get_by_role("dialog").get_by_role("textbox").input_value())
    button(page, "Cancel").click()
    return trace
