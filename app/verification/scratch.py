"""The service as it was for one record: its versions and calibrations, on an empty database of its own.

The request goes through the very application that a server runs, so every route is recomputed by its own
code, and nothing reaches the real audit log.
"""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from fastapi import FastAPI
from sqlalchemy import select
from starlette.types import Message

from app.audit import archive
from app.bundle.folder import read_version
from app.cases import calibrations
from app.errors import CounterflowError, NotFound
from app.main import create_app
from app.settings import Settings
from app.store import tables
from app.store.database import Database
from app.store.migrate import migrate
from app.store.records import AuditRow, CalibrationState


class NotKept(CounterflowError):
    """Something that the answer depended on is gone."""


def recompute(database: Database, record: AuditRow, body: dict[str, Any], copies: Sequence[Path]) -> Any:
    """The answer to `body`. `copies` are bundles to use in place of the database's."""
    by_version = {read_version(folder): folder for folder in copies}
    versions, names = (record.model_version or "").split(","), (record.calibration or "").split(",")
    with TemporaryDirectory(prefix="counterflow-verify-") as scratch:
        settings = Settings.model_construct(  # The defaults, whatever the environment says.
            models=Path(scratch, "models"),
            database_url=f"sqlite:///{scratch}/scratch.db",
            revised_plus_processes=int(body.get("method") == "revised_plus"),
        )
        settings.models.mkdir()
        for version in versions:
            _lay_out(database, version, by_version.get(version), settings.models / version)
        states = [
            _state(database, *pair) for pair in zip(versions, names, strict=True) if pair[1] != "trained"
        ]
        with closing(Database(settings.database_url)) as empty:
            migrate(empty)
            with empty.writing() as connection:
                for state in states:
                    calibrations.publish(connection, state)
        return asyncio.run(_post(create_app(settings), record.path, orjson.dumps(body)))


def _lay_out(database: Database, version: str, copy: Path | None, folder: Path) -> None:
    if copy:
        copy.copy(folder)
        return
    try:
        archive.restore(database, version, folder)
    except NotFound:
        raise NotKept(
            f"the database no longer keeps version {version}. If you have a copy, name it with --bundle."
        ) from None


def _state(database: Database, version: str, name: str) -> CalibrationState:
    revision = int(name.removeprefix("feedback-"))
    query = select(tables.calibrations).filter_by(model_version=version, revision=revision)
    with database.reading() as connection:
        if row := connection.execute(query).first():
            return CalibrationState._make(row)
    raise NotKept(f"the database no longer keeps the calibration {name} of version {version}.")


async def _post(app: FastAPI, path: str, body: bytes) -> Any:
    chunks: list[bytes] = []

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    async def send(message: Message) -> None:
        chunks.append(message.get("body", b""))

    scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": []}
    async with app.router.lifespan_context(app):
        await app(scope, receive, send)
    return orjson.loads(b"".join(chunks))
