"""Each version that is served, kept in the database for as long as records name it.

A models folder may be read-only, replaced by a copy or deleted, and each replica may have its own. The
database is what replicas share, and a backup of it then holds every record along with its model.
"""

import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, select

from app.bundle.bundle import Bundle, load_bundle
from app.bundle.folder import MANIFEST, require_writable, write_files
from app.errors import NotFound
from app.service.models import Model
from app.service.service import Component, Job
from app.store.bulk import BulkInsert, insert_all
from app.store.database import Database
from app.store.tables import audit, calibrations, version_files, versions
from app.units import DAY, HOUR

WRITE_SECONDS = 120
RENEW = "ON CONFLICT (version) DO UPDATE SET served_at = excluded.served_at"


class Served(NamedTuple):
    version: str
    model: str
    served_at: float


class Archivist(Component):
    async def prepare(self, model: Model) -> Model:
        await self.service.storage.write(lambda db: keep(db, model.bundle, time.time()), WRITE_SECONDS)
        return model

    def jobs(self) -> dict[Job, float]:
        return {self._renew: HOUR}

    async def _renew(self) -> None:
        for model in self.service.models:
            await self.prepare(model)


def keep(connection: Connection, bundle: Bundle, now: float) -> None:
    """The first statement locks the version's row, so that replicas and a purge take turns."""
    insert_all(connection, BulkInsert(versions, [Served(bundle.version, bundle.name, now)], RENEW))
    if not connection.scalar(select(exists().where(version_files.c.version == bundle.version))):
        for name, content in {**bundle.files, MANIFEST: bundle.manifest_text}.items():
            connection.execute(
                version_files.insert().values(version=bundle.version, name=name, content=content)
            )


def last_served(database: Database, model: str | None) -> str:
    """The model's version. With only one model, it need not be named."""
    with database.reading() as connection:
        served = connection.execute(select(versions).order_by(versions.c.served_at))
        latest: dict[str | None, str] = {row.model: row.version for row in served}
    if model is None and len(latest) == 1:
        return latest.popitem()[1]
    if model not in latest:
        names = ", ".join(sorted(map(str, latest))) or "there is none"
        raise NotFound(f"--model must name one that has been served on this database: {names}")
    return latest[model]


def restore(database: Database, version: str, folder: Path) -> Bundle:
    query = select(version_files.c.name, version_files.c.content).filter_by(version=version)
    with database.reading() as connection:
        files = {row.name: row.content for row in connection.execute(query)}
        if not files:
            kept = connection.execute(select(versions).order_by(versions.c.served_at.desc()).limit(10))
            latest = ", ".join(f"{each.version} ({each.model})" for each in kept) or "none"
            raise NotFound(f"The database does not keep version {version}. Last served: {latest}.")
    require_writable(folder)
    write_files(folder, files)
    return load_bundle(folder)


def purge(database: Database, before: float, now: float) -> int:
    """Delete the versions that were last served before then and that no record names; return how many."""
    # However short the retention, a version that an idle replica still serves must stay.
    is_retired = versions.c.served_at < min(before, now - DAY)
    # A retried request names the version of its first answer, however long ago that was served.
    is_named = exists().where(audit.c.model_version.contains(versions.c.version))
    with database.reading() as connection:
        unused = connection.scalars(select(versions.c.version).where(is_retired, ~is_named)).all()
    with database.writing() as connection:
        taken = delete(versions).where(versions.c.version.in_(unused), is_retired)
        deleted = connection.scalars(taken.returning(versions.c.version)).all()
        connection.execute(delete(version_files).where(version_files.c.version.in_(deleted)))
        connection.execute(delete(calibrations).where(calibrations.c.model_version.in_(deleted)))
    return len(deleted)
