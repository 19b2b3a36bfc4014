import signal
import socket

import psutil
import psycopg

from tests.api.traces import answer, problem, trace
from tests.databases import require_postgres
from tests.deployment.traffic import Traffic, unrecorded
from tests.servers import Postgres, Server, eventually, has_ended


def test_a_server_that_is_killed_under_load_has_recorded_every_answer(demo_models, database_url):
    with Server(demo_models, database_url=database_url) as server, Traffic(server.url) as traffic:
        traffic.wait_for(200, count=100)
        children = psutil.Process(server.process.pid).children()
        server.stop(signal.SIGKILL)
        traffic.wait_for(None)
        eventually(lambda: all(map(has_ended, children)))
    assert traffic.statuses == {200, None}
    assert unrecorded(traffic.answers, database_url) == []


def test_workers_end_with_a_parent_that_is_killed_and_free_the_port(demo_models):
    with Server(demo_models, workers=2) as server:
        eventually(lambda: server.log.count("Serving demo") == 2)
        descendants = psutil.Process(server.process.pid).children(recursive=True)
        server.stop(signal.SIGKILL)
        eventually(lambda: all(map(has_ended, descendants)))
        socket.create_server(("127.0.0.1", server.port)).close()


def test_scoring_stops_with_postgres_and_comes_back_unaided(demo_models):
    require_postgres()
    with Postgres() as postgres, Server(demo_models, database_url=(url := postgres.new_database())) as server:
        with Traffic(server.url) as traffic:
            traffic.wait_for(200, count=100)
            postgres.stop()
            traffic.wait_for(503)
            refused = server.client.post("/predict", json=trace())
            assert problem(refused, 503)["code"] == "database_unavailable" and refused.headers["retry-after"]
            problem(server.client.get("/readyz"), 503)
            answer(server.client.get("/healthz"))
            metrics = server.client.get("/metrics").text
            assert "counterflow_database_up 0.0" in metrics
            assert "counterflow_audit_failures_total 0.0" not in metrics

            postgres.start()
            traffic.wait_for(200, count=100)
            answer(server.client.get("/readyz"))
        assert traffic.statuses == {200, 503}
        assert unrecorded(traffic.answers, url) == []


def test_a_database_that_has_become_read_only_counts_as_down(demo_models, postgres):
    def set_read_only(value):
        with psycopg.connect(f"{cluster}/postgres", autocommit=True) as admin:
            admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
            if value:
                admin.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name]
                )

    cluster, _, name = (url := postgres.new_database()).rpartition("/")
    with Server(demo_models, database_url=url) as server:
        set_read_only(True)
        eventually(lambda: server.client.get("/readyz").status_code == 503)
        for _ in range(10):
            problem(server.client.post("/predict", json=trace()), 503)
            problem(server.client.get("/readyz"), 503)
        set_read_only(False)
        eventually(lambda: server.client.post("/predict", json=trace()).is_success)


def test_a_failed_query_is_a_500_that_is_logged_once_and_keeps_the_connection(demo_models, postgres):
    with Server(demo_models, database_url=(url := postgres.new_database())) as server:
        with psycopg.connect(url) as connection:
            connection.execute("ALTER TABLE mentions RENAME TO lost")
        assert problem(server.client.get("/audit?case_id=A-17"), 500)["code"] == "internal_error"
        answer(server.client.get("/healthz"))
        assert server.log.count('"level":"error"') == 1 and "A-17" not in server.log
