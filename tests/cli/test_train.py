"""`train` and `evaluate`, as a user runs them."""

import json
import shutil

import pytest

from app.bundle.folder import read_version
from app.demo.files import write_demo
from tests.api.traces import answer, problem
from tests.servers import Server, counterflow

ROWS = "".join(f"{case},{activity},{case % 2}\n" for case in range(40) for activity in "ab")
MISTAKES = {
    "no such file": ('path = "other.csv"', 'activity = "b"', "other.csv"),
    "a missing column": ('path = "log.csv"', 'attribute = "verdict"\nequals = "bad"', "verdict"),
    "one class": ('path = "log.csv"', 'activity = "b"', "40 undesired and 0 desired"),
    "an unknown key": ('path = "log.csv"\ncolour = "red"', 'activity = "b"', "colour"),
    "a deadline without times": ('path = "log.csv"', 'longer_than = "P1D"', "timestamps"),
}


def refusal(run):
    assert run.returncode != 0
    assert "Traceback" not in run.stderr
    return run.stderr


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_one_message_and_leaves_the_previous_bundle(demo_bundle, tmp_path, mistake):
    log, outcome, cause = MISTAKES[mistake]
    (tmp_path / "log.csv").write_text(f"case,activity,odd\n{ROWS}")
    (tmp_path / "task.toml").write_text(f'name = "mine"\n[log]\n{log}\n[outcome]\n{outcome}\n')
    previous = shutil.copytree(demo_bundle.path, tmp_path / "models" / "mine")
    assert cause in refusal(counterflow("train", "task.toml", cwd=tmp_path))
    assert read_version(previous) == demo_bundle.version


def test_training_until_a_date_counts_only_the_cases_before_it(tmp_path):
    rows = "".join(f"{case},{'ab'[case % 2]},2026-01-{1 + case:02}T00:30\n" for case in range(30))
    (tmp_path / "log.csv").write_text(f"case,activity,timestamp\n{rows}")
    (tmp_path / "task.toml").write_text(
        'name = "mine"\n[log]\npath = "log.csv"\ntimezone = "Asia/Tokyo"\n[outcome]\nactivity = "b"\n'
    )
    run = counterflow("train", "task.toml", "--until", "2026-01-06", cwd=tmp_path)
    assert "2 undesired and 3 desired" in refusal(run)


def test_a_small_log_without_times_trains_and_serves(tmp_path):
    endings = {"bad": "ab", "good": "acb"}
    rows = [
        f"{label}{n},{step},{label}\n"
        for label, steps in endings.items()
        for n in range(30)
        for step in steps
    ]
    (tmp_path / "log.csv").write_text("case,activity,label\n" + "".join(rows))
    (tmp_path / "task.toml").write_text(
        'name = "mine"\n[log]\npath = "log.csv"\n[outcome]\nattribute = "label"\nequals = "bad"\n'
    )
    run = counterflow("train", "task.toml", cwd=tmp_path)
    assert "Used 60 of 60 cases" in run.stdout, run.stderr
    assert (tmp_path / "models" / "mine.html").exists()
    with Server(tmp_path / "models") as server:
        reply = answer(server.client.post("/explain", json={"events": ["a", "b"], "finished": True}))
        problem(server.client.post("/processing-time", json={"events": [], "next": {"activity": "a"}}), 422)
    assert (reply["predicted"], reply["remaining_seconds"]) == ("undesired", None)
    assert [event["activity"] for event in reply["counterfactuals"][0]["events"]] == list("acb")


def test_evaluate_measures_a_bundle_on_another_log(demo_bundle, tmp_path):
    log = write_demo(tmp_path, cases=150, seed=9).with_suffix(".csv")
    run = counterflow("evaluate", demo_bundle.path, log, "--json", "--report", tmp_path / "report.html")
    assert run.returncode == 0, run.stderr
    quality = json.loads(run.stdout)
    assert quality["cases"]["read"] == 150
    assert min(quality["outcome"]["auc"], quality["outcome"]["baseline_auc"]) > 0.65
    assert quality["evaluated"]["log"] == log.name
    assert quality["counterfactuals"]["measured"]["coverage"] > 0.9
    assert (tmp_path / "report.html").exists()


def test_evaluate_names_a_bundle_that_is_not_there(tmp_path):
    assert "nowhere" in refusal(counterflow("evaluate", "nowhere", "log.csv", cwd=tmp_path))


def test_sepsis_is_trained_served_and_audited(data, tmp_path):
    run = counterflow("train", data / "tasks" / "sepsis.toml", cwd=tmp_path)
    assert "Used 785 of 1,050 cases" in run.stdout, run.stderr
    stay = {
        "case_id": "stay",
        "events": ["ER Registration", "ER Triage", "ER Sepsis Triage", "LacticAcid"],
        "attributes": {"Age": 80, "Hypotensie": True, "DisfuncOrg": True, "LacticAcid": 6.5},
    }
    mild = stay | {"attributes": {"Age": 30, "Hypotensie": False, "DisfuncOrg": False, "LacticAcid": 0.9}}
    paths = ["/predict", "/uncertainty", "/explain"]
    with Server(tmp_path / "models") as server:
        replies = [answer(server.client.post(path, json=stay)) for path in paths]
        audited = answer(server.client.get("/audit", params={"case_id": "stay"}))["items"]
        later = {"events": [*stay["events"], "Release A", "Return ER", "Admission IC"]}
        returned = answer(server.client.post("/predict", json=later))
        assert answer(server.client.post("/predict", json=mild))["probability"] < replies[0]["probability"]
    assert (returned["reason"], returned["probability"]) == ("outcome_observed", 0)
    assert "past_finish" in [warning["code"] for warning in returned["warnings"]]
    assert {item["request_id"] for item in audited} == {reply["request_id"] for reply in replies}
    assert replies[2]["counterfactuals"] or replies[2]["none_because"]
