"""A model that learns from an engine's table sees the same steps in that engine's history."""

import json
from datetime import UTC

import polars as pl
import pytest

from app.api.histories import events_from_history
from app.eventlog.reading import read_log
from app.eventlog.task import LogSource
from tests.eventlog.samples import EXPORTS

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
