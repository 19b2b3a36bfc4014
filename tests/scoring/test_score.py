import csv
import json
import socket
from datetime import UTC, datetime

import polars as pl
import pytest

from app.bundle.folder import write_folder
from app.bundle.parts import Parts
from app.errors import CounterflowError
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.prediction.flat import flat_answer
from app.prediction.predictor import Predictor
from app.scoring import job
from app.scoring.job import score_log
from app.scoring.scorer import ScoreOptions
from tests.api.traces import AT_RISK, SMOOTH
from tests.servers import counterflow


@pytest.fixture
def bundle(demo_models):
    return demo_models / "demo"


@pytest.fixture
def score(bundle, tmp_path):
    def score(log, out="scores.parquet", workers=1, **settings):
        score_log(bundle, log, tmp_path / out, ScoreOptions(**settings), workers)
        return pl.read_parquet(tmp_path / out) if out.endswith("parquet") else tmp_path / out

    return score


@pytest.fixture
def log_with(tmp_path):
    """A log of these cases, under other headers than the training log's. Channels go by step."""

    def log_with(cases, channels=("web",), amount=12000):
        with (tmp_path / "log.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("case_id", "activity", "timestamp", "Channel", "Amount"))
            for case, activities in cases.items():
                for step, activity in enumerate(activities):
                    moment = f"2026-03-02 {9 + step}:00"
                    writer.writerow((case, activity, moment, channels[step % len(channels)], amount))
        return tmp_path / "log.csv"

    return log_with


def assert_answers_are_the_predictors(scores, bundle, log, columns):
    source = bundle.task.log.model_validate({"path": log, "finished_when": bundle.task.log.finished_when})
    traces = list(map(source.close, read_log(source, columns).traces()))
    assert scores["case_id"].to_list() == [trace.case_id for trace in traces]
    assert scores["finished"].to_list() == [trace.finished for trace in traces]
    answers = [flat_answer(answer) for answer in bundle.part(Predictor).predict(traces)]
    for key in ("probability", "probability_high", "decision", "remaining_seconds", "events_used"):
        assert scores[key].to_list() == [answer[key] for answer in answers]


def test_a_running_case_gets_its_recommendation(score, log_with):
    cases = {"troubled": AT_RISK, "smooth": SMOOTH, "lost": [*AT_RISK, "Withdrawn"]}
    troubled, smooth, lost = score(log_with(cases)).to_dicts()
    option = json.loads(troubled["recommendation"])
    assert option["activity"] == "Send reminder"
    assert (troubled["recommendation_gain"], troubled["recommendation_summary"]) == (
        option["gain"],
        option["summary"],
    )
    assert smooth["recommendation"] is None
    assert lost["no_recommendation_because"] == "outcome_observed"


def test_every_case_gets_the_predictors_answer(score, demo_task, demo_bundle):
    log = demo_task.log.path
    assert_answers_are_the_predictors(score(log), demo_bundle, log, demo_task.columns)


def test_values_that_change_within_a_case(score, log_with, demo_bundle):
    log = log_with({"a": AT_RISK, "b": SMOOTH}, channels=("web", "", "web", "broker", "web", "fax"))
    scores = score(log)
    assert_answers_are_the_predictors(scores, demo_bundle, log, ["Channel", "Amount"])
    assert "'fax'" in scores["warnings"][0]


def test_several_processes_write_the_same_file(score, demo_task, monkeypatch):
    monkeypatch.setattr(job, "CASES_A_PIECE", 300)
    assert score(demo_task.log.path, workers=2).equals(score(demo_task.log.path, workers=1))


def test_a_ray_cluster_writes_the_same_file(score, bundle, demo_task, ray_address, tmp_path):
    cells = pl.read_csv(demo_task.log.path, infer_schema=False)
    copies = (cells.with_columns(pl.col("Case ID") + suffix) for suffix in "abc")
    pl.concat(copies).write_parquet(log := tmp_path / "log.parquet")
    run = counterflow("score", bundle, log, "--out", tmp_path / "ray.parquet", "--cluster", ray_address)
    assert "Wrote 6,000 cases" in run.stdout, run.stderr
    assert pl.read_parquet(tmp_path / "ray.parquet").equals(score(log))


def test_a_cluster_that_is_not_there(bundle, log_with, tmp_path):
    with socket.socket() as deaf, pytest.raises(CounterflowError, match="Cannot reach a Ray cluster"):
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        score_log(bundle, log_with({"a": SMOOTH}), tmp_path / "out.csv", ScoreOptions(), cluster=address)


def test_explain_adds_advice_for_cases_at_risk(score, log_with):
    risky, smooth = score(log_with({"a": AT_RISK, "b": SMOOTH}), explain=True).rows(named=True)
    assert "Send reminder" in risky["counterfactual_summary"]
    assert risky["counterfactual_probability"] < risky["probability"]
    assert json.loads(risky["counterfactuals"])[0]["activities"][: len(AT_RISK)] == AT_RISK
    assert "Request documents" in risky["why_summary"]
    assert json.loads(risky["why"])["factors"][0]["feature"] == "Request documents"
    assert (smooth["none_because"], smooth["counterfactuals"]) == ("on_track", "[]")


def test_silence_counts_from_the_moment_of_asking(score, log_with):
    log = log_with({"a": SMOOTH[:3]})
    assert (
        score(log, as_of=datetime(2026, 3, 20, tzinfo=UTC))["probability"][0] > score(log)["probability"][0]
    )
    with pytest.raises(CounterflowError, match="before the last event of case 'a'"):
        score(log, as_of=datetime(2026, 3, 1))


def test_text_in_a_csv_cannot_become_a_formula(score, log_with):
    ids = ["=1+1", "+1", "-1", "@A1", "x;=1", "L-1"]
    log = log_with(dict.fromkeys(ids, SMOOTH))
    written = pl.read_csv(score(log, "scores.csv"), infer_schema=False)
    assert written["case_id"].to_list() == ["'=1+1", "'+1", "'-1", "'@A1", "x;'=1", "L-1"]
    assert score(log)["case_id"].to_list() == ids


def test_a_failure_leaves_the_earlier_file_whole(score, log_with, tmp_path):
    before = score(log_with({"a": SMOOTH}), "scores.csv").read_bytes()
    with pytest.raises(CounterflowError, match="'Amount' must be a number"):
        score(log_with({"a": SMOOTH}, amount="much"), "scores.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.csv", "scores.csv"]
    assert (tmp_path / "scores.csv").read_bytes() == before


@pytest.mark.parametrize(("out", "cause"), [("log.csv", "overwrite the log"), ("a.xlsx", ".csv or .parquet")])
def test_a_bad_destination_is_refused(score, log_with, out, cause):
    with pytest.raises(CounterflowError, match=cause):
        score(log_with({"a": SMOOTH}), out)


def test_a_due_column_gives_the_deadline_that_a_request_gets(demo_bundle, tmp_path):
    task = Task(name="due", log={"path": "log.csv", "timezone": "Europe/Berlin"}, outcome={"due": "Due"})
    write_folder(tmp_path / "due", task, demo_bundle.quality, demo_bundle.files)
    rows = "A,Register,2026-03-02 09:00,27.03.2026\nB,Register,2026-03-02 09:00,30.03.2026 12:00\n"
    (log := tmp_path / "log.csv").write_text(f"case,activity,timestamp,Due\n{rows}")
    score_log(tmp_path / "due", log, tmp_path / "out.parquet", ScoreOptions(running=True), workers=1)
    scored = pl.read_parquet(tmp_path / "out.parquet")["due_at"].to_list()
    events = (Event("Register", datetime(2026, 3, 2, 8, tzinfo=UTC).timestamp()),)
    asked = [Trace(events, attributes={"Due": due}) for due in ("2026-03-27", "2026-03-30T12:00")]
    answers = Parts(task, demo_bundle.files).part(Predictor).predict(asked)
    assert scored == [flat_answer(each)["due_at"] for each in answers]
    assert scored == ["2026-03-27T22:59:59+00:00", "2026-03-30T10:00:00+00:00"]
