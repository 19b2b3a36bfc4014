"""One worker: what all capabilities share, the components that they add, and the life cycle of both."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from prometheus_client import Metric
from sqlalchemy import select

from app.bundle.bundle import Bundle
from app.bundle.parts import Part
from app.errors import Unavailable
from app.service.limiting import BoundedPool
from app.service.metrics import Health, Metrics
from app.service.models import Model, Models, load_bundles, load_whole
from app.service.recorder import Recorder
from app.service.reloading import Reloader
from app.service.storage import Storage
from app.settings import Settings
from app.store import journal
from app.store.database import Database
from app.store.migrate import migrate

log = logging.getLogger(__name__)

Job = Callable[[], Awaitable[object]]
PROBE_SECONDS = 3


class Component:
    """What a capability keeps for as long as a worker runs. It overrides the steps that it needs."""

    def __init__(self, service: Service) -> None:
        self.service = service

    async def prepare(self, model: Model) -> Model:
        """Called before the first request meets a new version of a model."""
        return model

    def jobs(self) -> dict[Job, float]:
        """Background work, each with the seconds between its runs."""
        return {}

    async def gauges(self) -> Iterable[Metric]:
        return ()

    def close(self) -> None:
        pass


class Service:
    """Building it raises any fault in the settings, the database or a bundle; `running` makes it serve."""

    def __init__(
        self, settings: Settings, parts: Sequence[type[Part]], components: Sequence[type[Component]]
    ) -> None:
        self.settings = settings
        self.models = Models()
        self.metrics = Metrics()
        self.compute = BoundedPool("computations", threads=2, queue=64)
        self.storage = Storage(Database(settings.database_url), "queries", threads=6)
        self.recorder = Recorder(self.storage, self.metrics)
        load = partial(load_whole, parts=parts)
        self._reloader = Reloader(settings.models, self.models, load, self._install)
        self._components: dict[type[Component], Any] = {kind: kind(self) for kind in components}
        try:
            self._first_bundles = load_bundles(settings.models, load)
            migrate(self.storage.database)
        except BaseException:
            self.close()
            raise

    def component[SomeComponent: Component](self, kind: type[SomeComponent]) -> SomeComponent:
        component: SomeComponent = self._components[kind]
        return component

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = []
        try:
            while self._first_bundles:
                await self._install(self._first_bundles.pop())
            jobs: dict[Job, float] = {self._reloader.look: 1}
            for component in self._components.values():
                jobs |= component.jobs()
            tasks = [asyncio.create_task(_repeat(job, seconds)) for job, seconds in jobs.items()]
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.recorder.close()
            self.close()

    def close(self) -> None:
        for component in self._components.values():
            component.close()
        self.storage.database.close()

    async def require_ready(self) -> None:
        await self.storage.write(journal.require_writable, timeout=PROBE_SECONDS)

    async def exposition(self) -> bytes:
        gauges = None
        with suppress(Unavailable):
            await self.storage.read(lambda db: db.scalar(select(1)), timeout=PROBE_SECONDS)
            gauges = [gauge for each in self._components.values() for gauge in await each.gauges()]
        return self.metrics.exposition(Health(self.models, len(self._reloader.refused), gauges))

    async def _install(self, bundle: Bundle) -> None:
        # With the database down, fail before any component has given up the version that is being served.
        await self.storage.read(lambda db: db.scalar(select(1)))
        model = Model(bundle)
        for component in self._components.values():
            model = await component.prepare(model)
        self.models.put(model)
        self.metrics.add_model(bundle.name)
        log.info("Serving %s, version %s", bundle.name, bundle.version)


async def _repeat(job: Job, seconds: float) -> None:
    """A fault is logged when it begins, and the job goes on being tried."""
    failing = False
    while True:
        try:
            await job()
            failing = False
        except Exception:
            if not failing:
                log.exception("The background job %s failed", job.__qualname__)
            failing = True
        await asyncio.sleep(seconds)
