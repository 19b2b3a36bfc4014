"""Servers for benchmarks: the real command, on a throwaway Postgres, with the audit log on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.servers import Postgres, Server


@contextmanager
def serving(models: Path, **settings: object) -> Iterator[Server]:
    """`server.client` is an httpx client; keywords are COUNTERFLOW_* settings."""
    with Postgres() as postgres, Server(models, database_url=postgres.new_database(), **settings) as server:
        yield server
