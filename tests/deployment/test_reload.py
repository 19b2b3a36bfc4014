import shutil

import pytest

from app.bundle.folder import read_version, write_folder
from app.service.models import load_bundles
from tests.api.traces import answer, events_of, problem, trace
from tests.deployment.traffic import Traffic
from tests.servers import Server, eventually


@pytest.fixture(scope="module")
def server(demo_models, tmp_path_factory):
    models = tmp_path_factory.mktemp("reload")
    shutil.copytree(demo_models / "demo", models / "demo")
    with Server(models) as server:
        yield server


def retrain(bundle, folder, note, name="demo"):
    """A new version, written as training writes it."""
    task = bundle.task.model_copy(update={"name": name})
    write_folder(folder, task, bundle.quality | {"note": note}, bundle.files)
    return read_version(folder)


def record(server):
    reply = answer(server.client.post("/predict", json=trace(model="demo", case_id="watched")))
    return answer(server.client.get(f"/audit/{reply['request_id']}"))


def versions_listed(server):
    return [item["model_version"] for item in answer(server.client.get("/cases?q=quiet"))["items"]]


def test_a_retrained_bundle_takes_over_without_a_dropped_request_or_the_old_calibration(server, demo_bundle):
    record(server)
    answer(server.client.post("/outcomes", json={"case_id": "watched", "outcome": "desired"}))
    eventually(lambda: record(server)["calibration"].startswith("feedback-"))
    server.client.post("/events", json={"events": events_of("quiet")})
    eventually(lambda: versions_listed(server) == [demo_bundle.version])
    with Traffic(server.url) as traffic:
        traffic.wait_for(200)
        version = retrain(demo_bundle, server.models / "demo", "retrained")
        eventually(lambda: answer(server.client.get("/models/demo"))["version"] == version)
        traffic.wait_for(200)
    assert traffic.statuses == {200}
    assert {reply["model_version"] for reply in traffic.answers} == {demo_bundle.version, version}
    first = next(reply for reply in traffic.answers if reply["model_version"] == version)
    assert answer(server.client.get(f"/audit/{first['request_id']}"))["calibration"] == "trained"
    eventually(lambda: versions_listed(server) == [version])
    assert answer(server.client.post("/explain", json=trace(budget_ms=30_000)))["counterfactuals"]


def test_a_damaged_bundle_leaves_the_old_one_serving_until_it_is_mended(server, demo_bundle, tmp_path):
    served = record(server)["model_version"]
    version = retrain(demo_bundle, tmp_path / "new", "damaged on its way")
    network = next((server.models / "demo").glob("predictor.*.onnx"))
    network.write_bytes(b"cut short")
    shutil.copy(tmp_path / "new" / "manifest.json", server.models / "demo")

    eventually(lambda: refused(server, 1))
    assert network.name in server.log
    assert record(server)["model_version"] == served

    shutil.copy(tmp_path / "new" / network.name, network)
    eventually(lambda: record(server)["model_version"] == version)


def refused(server, count):
    return f"counterflow_bundles_refused {count}.0" in server.client.get("/metrics").text


def test_a_backup_is_reported_and_neither_serves_nor_stops_a_start(server):
    for backup in ("demo.bak", "backup"):
        shutil.copytree(server.models / "demo", server.models / backup)
    eventually(lambda: refused(server, 2) and "demo.bak: the model 'demo' is served from" in server.log)
    assert [bundle.path.name for bundle in load_bundles(server.models)] == ["demo"]
    for backup in ("demo.bak", "backup"):
        shutil.rmtree(server.models / backup)
    eventually(lambda: refused(server, 0))


def test_with_no_folder_of_its_name_the_last_trained_serves(demo_bundle, tmp_path):
    shutil.copytree(demo_bundle.path, tmp_path / "demo.bak")
    retrain(demo_bundle, tmp_path / "demo_v2", "newer")
    assert [bundle.path.name for bundle in load_bundles(tmp_path)] == ["demo_v2"]


def test_a_version_in_another_folder_takes_over_once_the_first_is_removed(server, demo_bundle):
    served = record(server)["model_version"]
    version = retrain(demo_bundle, server.models / "demo-v2", "beside the first")
    eventually(lambda: "demo-v2: the model 'demo' is served from" in server.log)
    assert record(server)["model_version"] == served
    shutil.rmtree(server.models / "demo")
    eventually(lambda: record(server)["model_version"] == version and refused(server, 0))


def test_a_new_model_is_served_beside_the_first(server, demo_bundle):
    retrain(demo_bundle, server.models / "second", "another model", name="second")
    eventually(lambda: server.client.post("/predict", json=trace(model="second")).is_success)
    assert "demo, second" in problem(server.client.post("/predict", json=trace()), 422)["detail"]
