"""Store what this version writes, for later versions to open: python -m tests.releases.archive"""

import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

from app.demo.files import write_demo
from app.demo.process import DESIRED
from app.demo.simulator import simulate
from app.eventlog.as_json import iso_time, trace_json
from app.eventlog.task import read_task
from app.training.pipeline import train
from tests.api.traces import AT_RISK, answer
from tests.servers import Server, eventually

TRAINING_CASES, REPORTED, FED = 400, 30, 10
SETTLED_KEYS = {"/cases": ["total"], "/cases/L-00035": ["events", "attributes"]}
"""Stored cases are scored as of now, so only these keys stay the same."""


def use(client, cases):
    """Scored cases with feedback, then open ones from /events, then an erasure."""
    for case in cases[:REPORTED]:
        answer(client.post("/predict", json=trace_json(case.prefix(3))))
        last = case.events[-1]
        outcome = "desired" if last.activity == DESIRED else "undesired"
        report = {"case_id": case.case_id, "outcome": outcome, "finished_at": iso_time(last.timestamp)}
        answer(client.post("/outcomes", json=report))
    for case in cases[REPORTED:]:
        given = {"case_id": case.case_id, "attributes": case.attributes}
        events = [event | given for event in trace_json(case.prefix(3))["events"]]
        answer(client.post("/events", json={"events": events}))
    answer(client.post("/audit/erasures", json={"case_id": cases[-1].case_id}))
    eventually(lambda: answer(client.get("/cases"))["total"] == FED - 1)

    def calibration():
        reply = answer(client.post("/predict", json={"events": AT_RISK, "what_if": True}))
        return answer(client.get(f"/audit/{reply['request_id']}"))["calibration"]

    eventually(lambda: calibration() == f"feedback-{REPORTED}", pause=0.5)


def questions(cases):
    week = f"from={date.today() - timedelta(1)}&to={date.today() + timedelta(6)}&step=1w"
    for path in (f"/uncertainty?{week}", "/audit?case_id=L-00010", "/models/demo/rules", *SETTLED_KEYS):
        yield {"path": path}
    yield {"path": "/models/demo/pdp?feature=Amount"}
    yield {"path": "/conformance", "body": {"events": ["Send reminder"]}}
    bodies = [trace_json(case.prefix(4)) | {"what_if": True} for case in cases[:4]]
    yield {"path": "/processing-time", "body": bodies[0] | {"next": {"activity": "Draft contract"}}}
    for path in ("/predict", "/recommend"):
        for body in (*bodies, {"events": AT_RISK[:5], "what_if": True}):
            yield {"path": path, "body": body}


def ask(client, question):
    path = question["path"]
    reply = answer(client.post(path, json=question["body"]) if "body" in question else client.get(path))
    return {key: reply[key] for key in SETTLED_KEYS[path]} if path in SETTLED_KEYS else reply


def main():
    with tempfile.TemporaryDirectory() as scratch:
        stored = Path(scratch, "stored")
        task = read_task(write_demo(Path(scratch), TRAINING_CASES, control_group=0.2))
        train(task, stored / "models" / "demo")
        cases, database = simulate(200, seed=1)[: REPORTED + FED], stored / "counterflow.db"
        with Server(stored / "models", database_url=f"sqlite:///{database}") as server:
            use(server.client, cases)
            answers = [each | {"answer": ask(server.client, each)} for each in questions(cases)]
            server.stop()
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("VACUUM")
        (stored / "answers.json").write_text(json.dumps(answers))
        target = Path(__file__).with_name(f"{version('counterflow')}.tar.xz")
        # The database holds the bundle again, and only the highest preset looks back that far.
        with tarfile.open(target, "x:xz", preset=9) as archive:
            archive.add(stored, ".")


if __name__ == "__main__":
    main()
