"""A case in the control group gets no advice, however it is asked about."""

import polars as pl
import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from app.bundle.bundle import load_bundle
from app.cli.main import cli
from app.eventlog.actions import Actions
from tests.api.traces import AT_RISK, answer, trace
from tests.impact.conftest import ids
from tests.servers import Server, eventually


@pytest.fixture(scope="module")
def task(trial_models):
    return load_bundle(trial_models / "demo").task


@pytest.fixture(scope="module")
def client(trial_models):
    with Server(trial_models) as server:
        yield server.client


def test_the_hash_is_fixed_and_gives_the_share(task):
    assert [task.in_control_group(str(number)) for number in range(8)] == [
        False,
        True,
        False,
        True,
        True,
        False,
        True,
        False,
    ]
    assert sum(task.in_control_group(f"L-{number}") for number in range(4000)) == pytest.approx(2000, abs=100)
    assert not task.in_control_group(None)


@pytest.mark.parametrize("share", [-0.1, 10, "0.1", True, float("nan")])
def test_a_share_that_is_none_is_refused(share):
    with pytest.raises(ValidationError, match="control_group"):
        Actions(control_group=share)


@pytest.mark.parametrize("control", [False, True])
def test_every_route_withholds_it_from_the_control_group_alone(client, task, control):
    [case_id] = ids(task, control, 1)
    bodies = (trace(case_id=case_id), trace(case_id=case_id, what_if=True), {"case_id": case_id})
    replies = [answer(client.post("/recommend", json=body)) for body in bodies]
    replies += [answer(client.post("/explain", json=body | {"budget_ms": 30_000})) for body in bodies]
    replies.append(answer(client.get(f"/cases/{case_id}")))
    replies += eventually(lambda: answer(client.get("/cases", params={"q": case_id}))["items"])
    for reply in replies:
        assert (reply["recommendation"] is None) == control and reply["probability"] > 0.5
        assert ((reply["none_because"] or {}).get("code") == "control_group") == control
        assert not (control and (reply.get("options") or reply.get("counterfactuals")))


def test_it_is_said_even_where_there_was_no_advice(client, task):
    ended = trace(["Register", "Approved"], case_id=ids(task, True, 1)[0], finished=True, what_if=True)
    for route in ("/recommend", "/explain"):
        assert answer(client.post(route, json=ended))["none_because"]["code"] == "control_group"


def test_impact_counts_the_advice_of_answers(client, task):
    [case_id] = ids(task, False, 1, "asked")
    step = answer(client.post("/recommend", json=trace(case_id=case_id)))["recommendation"]["activity"]
    answer(client.post("/predict", json=trace([*AT_RISK, step, "Approved"], case_id=case_id)))
    eventually(lambda: answer(client.get("/impact"))["n_advice"])
    found = answer(client.get("/impact", params={"model": "demo"}))
    assert (found["control_group"], found["followed"], found["n_advice"]) == (0.5, 1, 1)
    assert found["control"] == {"cases": 0, "undesired": 0, "undesired_rate": None, "value": None}
    assert client.get("/impact?model=other").status_code == 404


def test_score_agrees_with_the_service(trial_models, task, tmp_path):
    case_ids = ids(task, True, 1) + ids(task, False, 1)
    rows = [(case_id, activity) for case_id in case_ids for activity in AT_RISK]
    pl.DataFrame(rows, ["Case ID", "Activity"], orient="row").write_csv(log := tmp_path / "log.csv")
    command = ["score", trial_models / "demo", log, "--out", tmp_path / "out.parquet", "--explain"]
    CliRunner().invoke(cli, list(map(str, command)), catch_exceptions=False)
    control, advised = pl.read_parquet(tmp_path / "out.parquet").to_dicts()
    assert control["no_recommendation_because"] == control["none_because"] == "control_group"
    assert (control["recommendation"], control["counterfactuals"]) == (None, "[]")
    assert advised["recommendation"] and advised["counterfactual_summary"]
