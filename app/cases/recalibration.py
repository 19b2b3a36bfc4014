"""Adapting calibration to feedback, away from requests and in step on every worker."""

import asyncio
import time

import orjson

from app.bundle.bundle import Bundle
from app.cases import calibrations, outcomes
from app.prediction.adaptation import History, adapt, complete_until
from app.prediction.answer import Evidence
from app.prediction.predictor import Predictor
from app.service.limiting import BoundedPool
from app.service.models import Model
from app.service.serialise import to_json
from app.service.service import Component, Job, Service
from app.store.database import Database
from app.store.records import CalibrationState

POLL_SECONDS = 0.25
NOTICE_SECONDS = 3 * POLL_SECONDS
"""A state takes effect this long after it is published, so that all workers switch at one moment."""
CASES = 2000
SECONDS_PER_REPORT, LONGEST_PAUSE = 0.005, 60.0
"""The more feedback a state has seen, the less the next report can change, and the longer it may wait."""


class Calibrator(Component):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._models, self._storage = service.models, service.storage
        # Always the same thread: the allocator would keep the peak of each one that it ran on.
        self._threads = BoundedPool("calibrations", threads=1, queue=0)
        self._tried: dict[str, int] = {}

    async def prepare(self, model: Model) -> Model:
        return await self._newer(model.bundle, after=0) or model

    def jobs(self) -> dict[Job, float]:
        return {self.follow: POLL_SECONDS, self.recompute: 0.5}

    async def follow(self) -> None:
        """Switch to the states that any worker has published."""
        await asyncio.gather(*map(self._follow, self._models))

    async def recompute(self) -> None:
        if await self._storage.read(outcomes.any_late):
            await self._storage.write(outcomes.label_late)
        for model in self._models:
            await self._recompute(model)

    async def _newer(self, bundle: Bundle, after: int) -> Model | None:
        found = await self._storage.read(lambda db: calibrations.newest(db, bundle.version, after))
        return await asyncio.to_thread(calibrated, bundle, found) if found else None

    async def _follow(self, model: Model) -> None:
        newer = await self._newer(model.bundle, model.revision)
        if newer and newer.calibration:
            await asyncio.sleep(min(newer.calibration.active_from - time.time(), NOTICE_SECONDS))
            if self._models.find(model.bundle.name) is model:
                self._models.put(newer)

    async def _recompute(self, model: Model) -> None:
        bundle = model.bundle
        revision = await self._storage.read(lambda db: outcomes.revision(db, bundle.name))
        if revision <= max(model.revision, self._tried.get(bundle.version, 0)):
            return
        latest = await self._storage.read(lambda db: calibrations.newest(db, bundle.version, model.revision))
        if _is_due(latest or model.calibration):
            await self._threads.run(lambda: recalibrate(self._storage.database, bundle))
            self._tried[bundle.version] = revision


def calibrated(bundle: Bundle, calibration: CalibrationState) -> Model:
    return Model(
        bundle.replacing(bundle.part(Predictor).adapted(orjson.loads(calibration.state))), calibration
    )


def _is_due(last: CalibrationState | None) -> bool:
    return last is None or time.time() > last.active_from + min(
        last.revision * SECONDS_PER_REPORT, LONGEST_PAUSE
    )


def recalibrate(database: Database, bundle: Bundle) -> None:
    """Publish the state that the stored feedback implies for this version."""
    with database.reading() as connection:
        revision = outcomes.revision(connection, bundle.name)
        cutoff = complete_until(
            bundle.part(Predictor), outcomes.latest_endings(connection, bundle.name, CASES)
        )
        stored = outcomes.histories(connection, bundle.name, bundle.version, cutoff, CASES)
        adapted_before = calibrations.newest(connection, bundle.version, after=0) is not None
    histories = [
        History([Evidence(*orjson.loads(text)) for text in evidence], undesired, finished_at)
        for evidence, undesired, finished_at in stored
    ]
    if adapted_before or any(history.undesired is not None for history in histories):
        state = to_json(adapt(bundle.part(Predictor), histories))
        with database.writing() as connection:
            active_from = time.time() + NOTICE_SECONDS
            calibrations.publish(connection, CalibrationState(bundle.version, revision, active_from, state))
