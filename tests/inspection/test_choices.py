"""What the draft guesses and offers, on logs whose right answers are known."""

import json
import random
import re
import tomllib
from datetime import datetime, timedelta

import pytest

from tests.eventlog.samples import csv_text
from tests.inspection.test_inspect import inspect


def write_log(path, cases, columns=()):
    """A case is a list of (activity, hours since the step before, *values)."""
    rows = [("case", "activity", "timestamp", *columns)]
    for number, steps in enumerate(cases):
        time = datetime(2024, 1, 1) + timedelta(days=number)
        for activity, hours, *values in steps:
            time += timedelta(hours=hours)
            rows.append((number, activity, time.isoformat(), *values))
    path.write_text(csv_text(rows), encoding="utf-8")
    return path


def with_offers(text, *keys):
    """The draft after the user has deleted the `# ` before these keys."""
    return tomllib.loads(re.sub(rf"(?m)^# ({'|'.join(map(re.escape, keys))})", r"\1", text))


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    """Every ticket idles for 100 hours before it closes, and every third waits 30 for its user."""
    chance, cases = random.Random(0), []
    for number in range(900):
        team = f"T{chance.randrange(5) if number % 2 else number // 2 % 250}"
        steps = [("Open", 0, "New", "Desk"), ("Open", 1, "Passed on", team)]
        if number % 3 == 0:
            steps += [("Open", 1, "Wait for user", team), ("Open", 30, "Answered", team)]
        steps += [("Done", 1 + number % 8, "Resolved", team), ("Done", 100, "Closed", team)]
        cases.append([(*step, "High" if number % 6 in (1, 2) else "Low", f"R{number}") for step in steps])
    path = tmp_path_factory.mktemp("tickets") / "tickets.csv"
    return write_log(path, cases, ("lifecycle", "team", "priority", "reference"))


@pytest.fixture(scope="module")
def draft(tickets):
    return inspect(tickets)


def test_a_lifecycle_that_tells_steps_apart_joins_the_activity(tickets, draft):
    assert "6 activities" in draft
    log = tomllib.loads(draft)["log"]
    assert (log["activity"], log["finished_when"]) == (["activity", "lifecycle"], ["Done+Closed"])
    assert "2 activities" in inspect(tickets, "--activity", "activity")


def test_starts_and_completions_do_not(tmp_path):
    case = [(name, 1, word) for name in "AB" for word in ("start", "complete")]
    text = inspect(write_log(tmp_path / "log.csv", [case] * 3, ["lifecycle"]))
    assert "2 activities" in text and "activity" not in tomllib.loads(text)["log"]


def test_a_category_with_many_values_is_kept_and_an_id_is_not(draft):
    assert tomllib.loads(draft)["features"]["attributes"] == ["team", "priority"]
    assert "Left out: 'reference' has too many rare values" in draft


def test_idle_time_and_waits_for_the_customer_are_measured_and_offered(tickets, draft):
    timing = json.loads(inspect(tickets, "--json"))["timing"]
    mean_hours = 1 + 31 / 3 + 4.5 + 100
    assert timing["stops"]["share"] == pytest.approx(100 / mean_hours, abs=0.001)
    assert timing["pauses"]["share"] == pytest.approx(10 / mean_hours, abs=0.001)
    assert (timing["stops"]["limit"]["longer_than"], timing["pauses"]["limit"]["longer_than"]) == (
        "PT34H",
        "PT8H",
    )
    assert "THIS IS A GUESS" in draft and "may be idle" in draft
    clock = with_offers(draft, "[outcome.clock]", "stops", "pauses")["outcome"]["clock"]
    assert clock == {"stops": ["Done+Resolved"], "pauses": ["Open+Wait for user"]}


def test_a_priority_is_offered_with_a_limit_for_each_value(draft):
    outcome = with_offers(re.sub(r"(?m)^longer_than.*", "", draft), "longer_than", "by")["outcome"]
    assert outcome == {"longer_than": {"Low": "PT136H", "High": "PT107H"}, "by": "priority"}


def test_actions_are_offered_but_not_chosen(draft):
    assert tomllib.loads(draft)["actions"] == {}
    assert with_offers(draft, "controllable", '  "', "]", "choose")["actions"] == {
        "controllable": ["Open+Wait for user"],
        "choose": {"Open+Passed on": "team"},
    }
    assert "33% take it after Open+Passed on" in draft


def test_the_draft_fits_a_terminal(draft):
    assert max(len(line) for line in draft.splitlines() if not line.startswith("path")) <= 100


def test_the_guess_is_a_rejection_and_not_its_acknowledgement(tmp_path):
    routes = [["Pay"]] * 4 + [[f"Rejected by {who}", "Rejection seen"] for who in ("clerk", "manager")]
    cases = [[(name, 1) for name in ("Submit", *route)] for route in routes * 20]
    text = inspect(write_log(tmp_path / "claims.csv", cases))
    assert tomllib.loads(text)["outcome"] == {"activity": ["Rejected by clerk", "Rejected by manager"]}
    assert "33% of cases; after Submit; then Rejection seen" in text


def test_an_ending_is_found_behind_bookkeeping_and_before_a_late_return(tmp_path):
    granted = [("Apply", 0), ("Granted", 50)]
    declined = [("Apply", 0), ("Call", 1), ("Declined", 50), ("Call", 0.01)]
    cases = [granted, granted, [*granted, ("Return", 900)], declined] * 20
    text = inspect(write_log(tmp_path / "loans.csv", cases))
    task = with_offers(text, "ends_at")
    assert (task["log"]["finished_when"], task["log"]["ends_at"]) == (["Granted", "Declined"], "finish")
    assert task["outcome"] == {"activity": ["Declined"]}
    assert "82% of the time comes after the finish" in text


def test_a_late_return_is_the_guess_and_not_a_deadline_that_times_the_wait_for_it(tmp_path):
    stay = [("Admit", 0), ("Treat", 5), ("Release", 50)]
    cases = [[*stay, ("Back", 900 + n)] if n % 4 == 0 else stay for n in range(200)]
    text = inspect(write_log(tmp_path / "stays.csv", cases))
    assert tomllib.loads(text)["outcome"] == {"activity": ["Back"]}


def test_names_stay_text_in_every_comment_and_offer(tmp_path):
    odd = 'Wait for user"]\nname = "x\x1b[2J\\ \u202e'
    cases = [
        [("New", 0, "", "a"), (odd, 1, f"{odd}{n % 2}", "a"), ("Closed", 9 + n, "", "a")]
        if n % 3
        else [("New", 0, "", odd), ("Closed", 1, "", odd)]
        for n in range(90)
    ]
    text = inspect(write_log(tmp_path / "log.csv", cases, (odd, "priority")))
    assert not re.search("[\x1b\u202e]", text)
    task = with_offers(text, "[outcome.clock]", "pauses", "controllable", '  "', "]", "choose")
    assert task["name"] == "log" and task["outcome"]["clock"]["pauses"] == [odd]
    assert task["actions"] == {"controllable": [odd], "choose": {odd: odd}}
