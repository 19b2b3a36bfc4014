"""Answers of a real server, recomputed after it has recalibrated and stopped, and its bundle is gone."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import delete, update

from app.bundle.bundle import load_bundle
from app.store import journal, tables
from app.store.database import Database
from app.verification.differences import differences
from app.verification.verdict import Result, verify
from tests.api.traces import AT_RISK, SMOOTH, trace
from tests.servers import Server, counterflow, eventually
from tests.store.entries import rows

RELEASE = Path(__file__).parents[1] / "releases/format-1.tar.xz"
BAD_ENDING = {"events": [*AT_RISK, "Final review", "Withdrawn"], "finished": True, "what_if": True}
LATER_EVENT = {"case_id": "stored", "activity": "Final review", "timestamp": "2026-03-03T09:00:00Z"}
REQUESTS = {
    "predict": ("/predict", trace()),
    "batch": ("/predict/batch", {"traces": [trace(), {"events": 3}, trace(SMOOTH)]}),
    "ice": ("/uncertainty/ice", trace(feature="Amount")),
    "explain": ("/explain", BAD_ENDING | {"budget_ms": 60_000, "count": 1}),
    "out of time": ("/explain", BAD_ENDING | {"budget_ms": 1}),
    "sent": ("/predict", trace(case_id="stored")),
    "by id": ("/predict/batch", {"traces": [{"case_id": "stored"}]}),
    "later event": ("/events", {"events": [LATER_EVENT]}),
    "erased": ("/predict", trace(case_id="gone")),
    "erased from a batch": ("/predict/batch", {"traces": [trace(case_id="gone"), trace(case_id="stays")]}),
    "refused": ("/predict", {"events": []}),
    "outcome": ("/outcomes", {"case_id": "stays", "outcome": "undesired"}),
    "erasure": ("/audit/erasures", {"case_id": "gone"}),
}


def calibration_of_an_answer(client):
    request_id = client.post("/predict", json=trace()).json()["request_id"]
    return client.get(f"/audit/{request_id}").json()["calibration"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The released bundle is small, and its database has a calibration from feedback."""
    shutil.unpack_archive(RELEASE, folder := tmp_path_factory.mktemp("served"), filter="data")
    with Server(folder / "models", database_url=f"sqlite:///{folder}/counterflow.db") as server:
        ids = {
            name: server.client.post(path, json=body).headers["x-request-id"]
            for name, (path, body) in REQUESTS.items()
        }
        eventually(lambda: calibration_of_an_answer(server.client) != "feedback-30")
        server.stop()
    next(folder.glob("models/*/manifest.json")).parent.rename(folder / "backup")
    return folder, ids


@pytest.fixture
def ids(served):
    return served[1]


@pytest.fixture
def database(served, tmp_path):
    with closing(Database(f"sqlite:///{shutil.copy(served[0] / 'counterflow.db', tmp_path)}")) as database:
        yield database


def change(database, statement):
    with database.writing() as connection:
        connection.execute(statement)


@pytest.mark.parametrize("name", ["batch", "ice", "explain", "by id"])
def test_an_answer_matches_and_nothing_is_recorded(database, ids, name):
    before = rows(database, tables.audit)
    result, lines = verify(database, ids[name])
    assert result == Result.MATCHES, lines
    assert "calibration feedback-30" in lines[0]
    assert rows(database, tables.audit) == before


def test_the_command_names_what_differs(database, ids):
    with database.reading() as connection:
        recorded = json.loads(journal.find(connection, request_id=ids["predict"]).response)
    change(database, update(tables.audit).values(response=json.dumps(recorded | {"probability": 0.01})))
    run = counterflow("audit", "verify", ids["predict"], database_url=database.url, api_keys="a:read:secret")
    assert run.returncode == 1, run.stderr
    listed = [line.strip() for line in run.stdout.splitlines() if line.startswith(" ")]
    assert listed == [f"probability: recorded 0.01, recomputed {recorded['probability']}"]


def test_an_unknown_id_is_not_taken_for_a_difference(database):
    run = counterflow("audit", "verify", "nothing", database_url=database.url)
    assert (run.returncode, "no request nothing" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("out of time", "Matches in part. The search ran out of time"),
        ("erased from a batch", "Matches in part. A case was erased"),
        ("erased", "its case was erased"),
        ("refused", "refused with status 422"),
        ("outcome", "no scoring route"),
        ("erasure", "no scoring route"),
        ("later event", "no scoring route"),
    ],
)
def test_what_cannot_be_recomputed_is_said(database, ids, name, words):
    result, lines = verify(database, ids[name])
    assert (result, words in lines[1]) == (Result.INCOMPLETE, True), lines


def test_a_lost_version_can_come_from_a_copy_but_no_other_calibration_stands_in(database, ids, served):
    change(database, delete(tables.version_files))
    copy = served[0] / "backup"
    assert f"no longer keeps version {load_bundle(copy).version}" in verify(database, ids["predict"]).lines[1]
    assert verify(database, ids["predict"], [copy]).result == Result.MATCHES
    change(database, delete(tables.calibrations).filter_by(revision=30))
    assert "calibration feedback-30" in verify(database, ids["predict"], [copy]).lines[1]


def test_only_rounding_and_added_keys_are_no_difference():
    recorded = {"request_id": "a", "risk": 0.5, "seconds": 900.0, "steps": [1, 2], "sure": 1.0}
    assert not list(
        differences(recorded, recorded | {"request_id": "b", "risk": 0.500001, "seconds": 901.0, "x": 1})
    )
    assert list(differences(recorded, {"request_id": "a", "risk": 0.501, "steps": [1], "sure": 0.0})) == [
        "risk: recorded 0.5, recomputed 0.501",
        "seconds: recorded 900.0, and now absent",
        "steps: recorded 2 items, recomputed 1",
        "sure: recorded 1.0, recomputed 0.0",
    ]
