"""A model that learns from an engine's table sees the same steps in that engine's history."""

import json
from datetime import UTC

import polars as pl
import pytest

from app.bundle.fitter import Fitted
from app.eventlog.reading import read_log
from app.eventlog.task import LogSource, read_task
from app.prediction.histories import events_from_history
from app.training.pipeline import train
from tests.api.traces import answer, figures
from tests.eventlog.samples import EXPORTS
from tests.servers import Server

TABLE = pl.read_csv(EXPORTS / "engine-table.csv", infer_schema=False)
ENDING = ("p1", "lost", "Lost", "errorEndEvent", "2024-03-06 11:00:00", "2024-03-06 11:00:00", "2")
NOTICE = ("p1", "tell", None, "sendTask", "2024-03-06 11:00:00", "2024-03-06 11:00:00", "4")
ENDED = pl.concat([pl.DataFrame([ENDING, NOTICE], TABLE.schema, orient="row"), TABLE])


def body(name):
    return json.loads((EXPORTS / f"engine-{name}.json").read_text())


def as_history(table):
    keys = "processInstanceId", "activityId", "activityName", "activityType", "startTime", "endTime"
    return [dict(zip(keys, row, strict=False), canceled=row[-1] == "2") for row in table.rows()]


@pytest.mark.parametrize(
    ("table", "named", "steps"),
    [
        (TABLE, [], ("Review", "Escalate")),
        (ENDED, [], ("Review", "Escalate", "tell", "Lost")),
        (TABLE, ["Request received"], ("Request received", "Review", "Escalate")),
    ],
    ids=["tasks", "an end event", "an event that the task names"],
)
def test_the_table_and_the_history_give_the_same_events(tmp_path, table, named, steps):
    table.write_csv(tmp_path / "log.csv")
    log = read_log(LogSource(path=tmp_path / "log.csv"), known=named)
    (trace,) = log.traces()
    assert trace.activities == steps
    assert events_from_history(as_history(table), UTC, log.activities) == trace.events


def test_flowable_marks_a_cancelled_task_with_a_reason(tmp_path):
    reason = pl.col("ACT_INST_STATE_").replace({"2": "boundary event (late)", "4": "NULL"})
    TABLE.with_columns(DELETE_REASON_=reason).drop("ACT_INST_STATE_").write_csv(tmp_path / "log.csv")
    assert read_log(LogSource(path=tmp_path / "log.csv")).activities == {"Review", "Escalate"}


def test_kinds_and_states_in_a_spreadsheets_spelling(tmp_path):
    kinds = pl.col("ACT_TYPE_").replace("userTask", "User Task.")
    TABLE.with_columns(kinds, pl.col("ACT_INST_STATE_") + ".00").write_csv(tmp_path / "log.csv")
    assert read_log(LogSource(path=tmp_path / "log.csv")).activities == {"Review", "Escalate"}


def test_a_type_column_of_another_meaning_changes_nothing(tmp_path):
    (tmp_path / "log.csv").write_text("case,activity,type,state\n1,Call,Task,2\n1,Meet,Event,2\n")
    assert read_log(LogSource(path=tmp_path / "log.csv")).activities == {"Call", "Meet"}


def test_a_model_that_learnt_from_every_row_is_given_every_row():
    known = set(pl.read_csv(EXPORTS / "engine-train.csv")["ACT_NAME_"])
    events = events_from_history(body("history")["history"], UTC, known)
    assert [event.activity for event in events] == [event["activity"] for event in body("events")["events"]]


def test_one_case_gets_one_answer_as_events_and_as_a_history(demo_bundle, tmp_path, monkeypatch):
    """The demo's networks stand in for a fit, so the tasks take the demo's names."""
    names = {"Review": "Register", "Approve": "Check documents", "Inform customer": "Check credit"}
    for name in ("train.csv", "train.toml", "events.json", "history.json"):
        text = (EXPORTS / f"engine-{name}").read_text()
        for old, new in names.items():
            text = text.replace(old, new)
        (tmp_path / f"engine-{name}").write_text(text)
    monkeypatch.setattr(
        "app.training.fitting.fit_all", lambda *_: Fitted(demo_bundle.files, demo_bundle.quality)
    )
    train(read_task(tmp_path / "engine-train.toml"), tmp_path / "models/engine")
    bodies = [json.loads((tmp_path / f"engine-{name}.json").read_text()) for name in ("events", "history")]
    with Server(tmp_path / "models") as server:
        traces = [answer(server.client.post("/trace", json=each))["events"] for each in bodies]
        events, history = (answer(server.client.post("/predict", json=each)) for each in bodies)
    assert traces[0] == traces[1]
    assert [event["activity"] for event in traces[0]] == ["Register", "Check credit"]
    assert events["warnings"].pop(0)["code"] == "not_steps"
    assert figures(events) == figures(history)
