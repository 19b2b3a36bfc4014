import json
import re
import subprocess
from pathlib import Path

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.api.traces import answer, trace
from tests.databases import require_postgres
from tests.deployment.neighbours import DEPLOY, Prometheus
from tests.servers import Server, eventually

NEW_CONNECTION = {"Connection": "close"}


@pytest.fixture(scope="module")
def server(demo_models):
    with Server(demo_models, workers=2, api_keys="prometheus:read:scrape,ada:admin:secret") as server:
        server.client.headers.update({"X-API-Key": "secret", **NEW_CONNECTION})
        eventually(lambda: server.log.count("Application startup complete") == 2)
        yield server


def total(server, name, **labels):
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_every_scrape_sums_all_workers(server):
    before = total(server, "counterflow_decisions_total")
    children = psutil.Process(server.process.pid).children()
    workers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
    assert len(workers) == 2
    for paused in workers:
        paused.suspend()
        try:
            # It records nothing, so the paused worker cannot hold it up with a lock on the database.
            assert server.client.get("/models/nothing").status_code == 404
        finally:
            paused.resume()
    for number in range(10):
        answer(server.client.post("/predict", json=trace(["Unheard of"], case_id=f"private-{number}")))
    eventually(lambda: total(server, "counterflow_requests_total", route="/models/{name}", status="404") == 2)
    assert {total(server, "counterflow_decisions_total") for _ in range(5)} == {before + 10}
    assert total(server, "counterflow_abstentions_total", reason="unknown_activities") == 10
    assert total(server, "counterflow_unknown_activities_total") == 10
    assert not re.search("private|Unheard|nothing", server.client.get("/metrics").text)


def test_prometheus_scrapes_what_the_dashboard_and_the_alerts_ask_for(server):
    require_postgres()
    for outcome in ("desired", "undesired"):
        server.client.post("/predict", json=trace(["Register"], case_id=outcome))
        server.client.post("/outcomes", json={"case_id": outcome, "outcome": outcome})
    server.client.post("/predict", json=trace(["Unheard of"]))
    server.client.post("/predict", json={})
    panels = json.loads((DEPLOY / "grafana.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    queries += re.findall(r"counterflow_\w+", (DEPLOY / "alerts.yml").read_text())
    with Prometheus(server, key="scrape") as prometheus:
        for query in queries:
            filled = query.replace("$__rate_interval", "1m").replace("$model", ".*")
            eventually(lambda filled=filled: prometheus.query(filled))
    subprocess.run(["promtool", "check", "metrics"], input=server.client.get("/metrics").content, check=True)


def test_each_alert_fires_on_its_fault_and_none_without():
    require_postgres()
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alerts_test.yml")], check=True)
