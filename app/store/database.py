"""Connections to SQLite or Postgres, and the little that differs between the two."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection as SqliteConnection
from typing import Any

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from app.errors import DatabaseUnavailable, InvalidSettings

WAIT_SECONDS = 5
POSTGRES_DEFAULTS = {
    "application_name": "counterflow",
    "connect_timeout": "3",
    "tcp_user_timeout": str(WAIT_SECONDS * 1000),
    "keepalives_idle": str(WAIT_SECONDS),
    "client_encoding": "utf8",
}
# A pooler such as PgBouncer may run each transaction on another connection, which lacks what was prepared.
NO_PREPARED_STATEMENTS: dict[str, Any] = {"prepare_threshold": None}
HOST = r"(?:[\w.%-]+|\[[\w:.%]+\])(?::\d+)?"
SEVERAL_HOSTS = re.compile(
    rf"(?P<before>postgres[\w+]*://(?:[^@]*@)?)(?P<hosts>{HOST}(?:,{HOST})+)(?P<after>(?:[/?][^@]*)?)"
)
# Where the server has lz4: its default is slower, and most payloads are compressed.
FAST_COMPRESSION = """
    SELECT set_config(name, 'lz4', false) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)
"""
UNAVAILABLE = "The database is not available; try again shortly"


class Database:
    def __init__(self, url: str, create: bool = True) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(self.url, create) if self.is_sqlite else _postgres_engine(self.url)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, exc.InternalError) as error:
            if isinstance(error, exc.InternalError):
                self.engine.dispose()  # It is read-only, and the URL may lead elsewhere by now.
            raise DatabaseUnavailable(UNAVAILABLE) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, durable when the block ends."""
        with self.reading() as connection, connection.begin():
            if self.is_sqlite:
                # A transaction that reads before it takes the write lock fails instead of waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def inserting(self) -> Iterator[Connection]:
        """A transaction for one call of `insert_all`. Postgres needs no BEGIN and COMMIT around that."""
        with self.writing() if self.is_sqlite else self.reading() as connection:
            yield connection if self.is_sqlite else connection.execution_options(isolation_level="AUTOCOMMIT")

    def close(self) -> None:
        self.engine.dispose()


def _parse(text: str) -> URL:
    try:
        url = _make_url(text)
    except exc.ArgumentError, ProgrammingError, ValueError:
        raise InvalidSettings("COUNTERFLOW_DATABASE_URL is not a database URL") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query=POSTGRES_DEFAULTS | dict(url.query))
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise InvalidSettings("COUNTERFLOW_DATABASE_URL must be postgresql://... or sqlite:///FILE")


def _make_url(text: str) -> URL:
    """libpq lists hosts as `h1:5432,h2:5432`; SQLAlchemy takes such a list only in the query."""
    if not (parts := SEVERAL_HOSTS.fullmatch(text)):
        return make_url(text)
    url = make_url(parts["before"] + parts["after"])
    hosts = {key: str(value) for key, value in conninfo_to_dict(f"postgresql://{parts['hosts']}").items()}
    # A standby among the hosts could not record a request.
    return url.set(query={**hosts, "target_session_attrs": "read-write", **url.query})


def _postgres_engine(url: URL) -> Engine:
    # No ping before each use: the service's chores use the pool all the time, and one failure renews it all.
    engine = create_engine(
        url,
        pool_size=9,
        max_overflow=0,
        pool_timeout=WAIT_SECONDS,
        hide_parameters=True,
        connect_args=NO_PREPARED_STATEMENTS,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(FAST_COMPRESSION)
        connection.commit()

    return engine


def _sqlite_engine(url: URL, create: bool) -> Engine:
    file = Path(url.database or "")
    if not file.exists():
        if not create:
            raise InvalidSettings(f"There is no database at {file}: set COUNTERFLOW_DATABASE_URL")
        file.touch(mode=0o600)  # It will hold personal data.
    engine = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: SqliteConnection, _: object) -> None:
        connection.isolation_level = None
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
