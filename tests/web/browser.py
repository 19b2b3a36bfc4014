"""Chromium, a wide model and some traffic, for the workbench's tests and its benchmark."""

import csv
import json
import random
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from playwright.sync_api import sync_playwright

from app.demo.simulator import simulate
from app.eventlog.as_json import trace_json
from app.eventlog.task import read_task

HOSTILE = "<img src=x onerror=alert(1)>"
ACTIVITIES = [f"Review section {number} of the building permit" for number in range(397)]
WIDE_TASK = f"""
name = "wide"
log = {{ path = "wide.csv" }}
outcome = {{ longer_than = "P10D" }}
features = {{ attributes = ["{HOSTILE}"], known_at_start = ["{HOSTILE}"] }}
"""
VIEWS = ("worklist", "case", "uncertainty", "monitor", "model")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LONG_ID = f"a/b?c#{HOSTILE}".ljust(256, "x")
BEGINNING = datetime(2026, 1, 1, tzinfo=UTC)


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


def settled(page):
    """Wait until the view has drawn all that it fetches."""
    page.locator("main:not([aria-busy]):has(h2):not(:has([aria-busy], .chart:empty, .diff:empty))").wait_for()
    return page


def go_to(page, view):
    link = page.get_by_role("navigation").get_by_role("link", name=view)
    link.click()
    link.and_(page.locator("[aria-current]")).wait_for()
    return settled(page)


def paste(page, trace):
    page.get_by_role("button", name="Paste or edit JSON").click()
    page.keyboard.insert_text(trace if isinstance(trace, str) else json.dumps(trace))
    page.get_by_role("button", name="Load").click()
    page.get_by_role("dialog").wait_for(state="hidden")
    return settled(page)


def train_wide(folder):
    """A bundle of 400 activities, with a deadline, in `folder / "wide"`. Two of its names are markup."""
    from app.training.pipeline import train

    dice = random.Random(0)
    with (folder / "wide.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Case ID", "Activity", "Start", "Complete", "Resource", HOSTILE])
        for case in range(120):
            steps = [HOSTILE, *(ACTIVITIES[(4 * case + nth) % len(ACTIVITIES)] for nth in range(4))]
            helped = dice.random() < 0.5
            steps.insert(dice.randint(1, 5), "Call" if helped else "Wait")
            delay = 0 if dice.random() < (0.95 if helped else 0.1) else 11
            for nth, activity in enumerate(steps):
                start = BEGINNING + timedelta(days=5 * case + delay * (nth == 5), hours=nth)
                end = start + timedelta(minutes=dice.randint(1, 50))
                writer.writerow([case, activity, start, end, "Clerk", dice.choice([HOSTILE, "plain"])])
    (folder / "wide.toml").write_text(WIDE_TASK)
    train(read_task(folder / "wide.toml"), folder / "wide")


def long_trace(length=200):
    starts = (BEGINNING + timedelta(hours=nth) for nth in range(length))
    events = [
        {
            "activity": activity,
            "start": str(start),
            "timestamp": str(start + timedelta(minutes=9)),
            "resource": "Clerk",
        }
        for activity, start in zip([HOSTILE, *ACTIVITIES], starts, strict=False)
    ]
    return {"events": events, "attributes": {HOSTILE: HOSTILE}}


def send_traffic(client):
    """Ask about 60 demo cases, and report how 20 of them ended. One more has a long id."""
    traces = simulate(60, seed=3)
    asked = [{"model": "demo", **trace_json(trace.prefix(5))} for trace in traces]
    asked.append({"model": "demo", "case_id": LONG_ID, "events": ["Register"]})
    client.post("/predict/batch", json={"traces": asked}).raise_for_status()
    for trace in traces[:20]:
        outcome = "desired" if "Approved" in trace.activities else "undesired"
        report = {"model": "demo", "case_id": trace.case_id, "outcome": outcome}
        client.post("/outcomes", json=report).raise_for_status()
