from contextlib import closing

import psycopg
import pytest

from app.errors import InvalidSettings
from app.store.database import Database
from tests.api.traces import answer
from tests.deployment.neighbours import PgBouncer
from tests.deployment.traffic import Traffic, unrecorded
from tests.servers import Server, free_port


def test_behind_pgbouncer_every_request_is_answered_and_recorded(demo_models, postgres):
    url = postgres.new_database()
    with PgBouncer(postgres) as pooler:
        pooled = url.replace(f":{postgres.port}/", f":{pooler.port}/")
        with Server(demo_models, database_url=pooled) as server:
            with Traffic(server.url) as traffic:
                traffic.wait_for(200, count=100)
                for reply in traffic.answers[:20]:
                    answer(server.client.get(f"/audit/{reply['request_id']}"))
            assert '"level":"error"' not in server.log
    assert traffic.statuses == {200}
    assert unrecorded(traffic.answers, url) == []


def test_of_several_hosts_the_one_that_is_up_and_takes_writes_is_used(postgres):
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    with PgBouncer(postgres) as standby:
        with psycopg.connect(url, autocommit=True) as admin:
            # The first connection through the pooler is made now, and stays read-only.
            admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
            with psycopg.connect(url.replace(f":{postgres.port}/", f":{standby.port}/")) as pooled:
                pooled.execute("SELECT 1")
            admin.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), standby.port, postgres.port))
        database = Database(f"postgresql://postgres:a,b@{hosts}/{name}")
        with closing(database), database.writing() as connection:
            connection.exec_driver_sql("CREATE TABLE written ()")
            assert connection.connection.driver_connection.info.port == postgres.port


@pytest.mark.parametrize(
    ("url", "host", "port"),
    [
        ("postgresql://127.0.0.1,127.0.0.2/db", "127.0.0.1,127.0.0.2", ""),
        ("postgres://ada:a,b@[::1]:5433,127.0.0.1/db?sslmode=require", "::1,127.0.0.1", "5433"),
        ("postgresql://ada:a,b/c@127.0.0.1:5433/db", "127.0.0.1", "5433"),
    ],
)
def test_hosts_are_read_as_psql_reads_them(url, host, port):
    database = Database(url)
    _, options = database.engine.dialect.create_connect_args(database.url)
    assert (options["host"], str(options.get("port", "")).strip(","), options["dbname"]) == (host, port, "db")


def test_a_faulty_list_of_hosts_is_refused_without_its_password():
    with pytest.raises(InvalidSettings, match=r"^COUNTERFLOW_DATABASE_URL is not a database URL$"):
        Database("postgresql://ada:hush@127.0.0.1:one,127.0.0.1:two/db")
