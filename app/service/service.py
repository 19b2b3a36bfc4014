"""The parts of one worker, and their life cycle."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from app.bundle.bundle import Bundle
from app.errors import Unavailable
from app.service import calibrating
from app.service.calibrating import Calibrator
from app.service.explaining import Explainers
from app.service.lanes import Lane
from app.service.metrics import Health, Metrics
from app.service.models import Models, load_bundles
from app.service.monitoring import recent_tallies
from app.service.recorder import Recorder
from app.service.reloading import Reloader
from app.service.scoring import Scorer
from app.service.storage import Storage
from app.settings import Settings
from app.store import journal, retention, tallies
from app.store.database import Database
from app.store.migrate import migrate

log = logging.getLogger(__name__)


class Service:
    """Building it raises any fault in the settings, the database or a bundle; `running` makes it serve."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.models = Models()
        self.metrics = Metrics()
        self.compute = Lane("computations", threads=2, queue=64)
        self.scorer = Scorer(self.compute)
        self.storage = Storage(Database(settings.database_url), "queries", threads=6)
        self.recorder = Recorder(self.storage, self.metrics)
        self._calibrator = Calibrator(self.models, self.storage)
        self._reloader = Reloader(settings.models, self.models, self._install)
        self.explainers = Explainers(settings, self.scorer)  # Its processes warm up meanwhile.
        try:
            self._first_bundles = load_bundles(settings.models)
            migrate(self.storage.database)
        except BaseException:
            self.close()
            raise

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = []
        try:
            while self._first_bundles:
                await self._install(self._first_bundles.pop())
            chores = [
                asyncio.create_task(_repeat(chore, seconds)) for chore, seconds in self._chores().items()
            ]
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*chores, return_exceptions=True)
            await self.recorder.close()
            self.close()

    def close(self) -> None:
        self.explainers.close()
        self.storage.database.close()

    async def require_ready(self) -> None:
        await self.storage.write(journal.require_writable, patience=3)

    async def exposition(self) -> bytes:
        recent = None
        with suppress(Unavailable):
            recent = await self.storage.read(lambda db: recent_tallies(db, self.models.names), patience=3)
        return self.metrics.exposition(Health(self.models, len(self._reloader.refused), recent))

    def _chores(self) -> dict[Callable[[], Awaitable[object]], float]:
        return {
            self._reload: 1,
            self._calibrator.follow: calibrating.POLL_SECONDS,
            self._calibrator.recompute: 0.5,
            self._compact: 2,
            self._purge: 3600,
        }

    async def _install(self, bundle: Bundle) -> None:
        """Everything is warm before the first request meets the new version."""
        await self._calibrator.current(bundle)  # With the database down, fail before anything is replaced.
        await self.explainers.prepare(bundle)
        self.models.put(await self._calibrator.current(bundle))
        self.metrics.add_model(bundle.name)
        log.info("Serving %s, version %s", bundle.name, bundle.version)

    async def _reload(self) -> None:
        for model in self.models:
            await self.explainers.prepare(model.bundle)
        await self._reloader.look()

    async def _compact(self) -> None:
        await self.storage.write(tallies.compact, patience=60)

    async def _purge(self) -> None:
        if days := self.settings.retention_days:
            deleted = await asyncio.to_thread(retention.purge, self.storage.database, days, time.time())
            log.info("Purged records older than %g days", days, extra={"fields": {"deleted": deleted}})


async def _repeat(chore: Callable[[], Awaitable[object]], seconds: float) -> None:
    """A fault is logged when it begins, and the chore goes on being tried."""
    failing = False
    while True:
        try:
            await chore()
            failing = False
        except Exception:
            if not failing:
                log.exception("The chore %s failed", chore.__name__.strip("_"))
            failing = True
        await asyncio.sleep(seconds)
