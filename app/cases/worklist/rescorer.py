"""Keeping the worklist up to date in the background, in short turns that give way to requests."""

import asyncio
import time
from functools import partial
from typing import NamedTuple

from prometheus_client import Metric

from app.cases.stored import submissions, traces
from app.cases.stored.case import StoredCase
from app.cases.worklist import closing, items, schedule
from app.impact import assignments
from app.impact.assignments import Seen
from app.prediction.predictor import Predictor
from app.prediction.questions import as_modelled
from app.service.metrics import gauge
from app.service.models import Model
from app.service.service import PROBE_SECONDS, Component, Job, Service
from app.service.storage import Storage
from app.store.bulk import use_indexes
from app.store.database import Database

POLL_SECONDS = 0.2
GLANCE_SECONDS = 0.025
YIELD_TURNS, LONGEST_YIELD = 20, 1.0
"""While requests keep the worker busy, each turn is followed by a pause this many times as long."""
NOTICEABLE_SHIFT = 0.08
"""In log odds, so two points of risk at most. A smaller correction waits for each case's next turn."""


class ModelChange(NamedTuple):
    """A model's latest new version or correction. Scores from before its time are outdated."""

    version: str
    shift: float
    time: float


class Rescorer(Component):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._storage = Storage(service.storage.database, "rescorings", threads=1)
        self._changes: dict[str, ModelChange] = {}

    def jobs(self) -> dict[Job, float]:
        return {self._catch_up: POLL_SECONDS}

    async def gauges(self) -> list[Metric]:
        names = self.service.models.names
        stale = await self.service.storage.read(
            lambda db: [([name], schedule.count_stale(db, name, time.time())) for name in names],
            timeout=PROBE_SECONDS,
        )
        return [gauge("stale_cases", "Stored cases whose score is overdue.", ["model"], stale)]

    async def _catch_up(self) -> None:
        behind = True
        while behind:
            behind = False
            for model in self.service.models:
                started, outdated = time.monotonic(), await self._outdated(model)
                turn = partial(take_turn, self._storage.database, model, outdated)
                if await self._storage.run(turn, timeout=120):
                    behind = True
                    await self._give_way(min((time.monotonic() - started) * YIELD_TURNS, LONGEST_YIELD))

    async def _give_way(self, longest: float) -> None:
        """Wait while requests keep this process working. One that only waits, as for a search, does not."""
        until = time.monotonic() + longest
        while self.service.metrics.requests_in_progress and time.monotonic() < until:
            used = time.process_time()
            await asyncio.sleep(GLANCE_SECONDS)
            if time.process_time() - used < GLANCE_SECONDS / 20:
                return

    async def _outdated(self, model: Model) -> float:
        name, version = model.bundle.name, model.bundle.version
        last, shift = self._changes.get(name), model.bundle.part(Predictor).calibration.shift
        if last is None or last.version != version:
            is_new = await self._storage.read(lambda db: schedule.has_other_version(db, name, version))
            self._changes[name] = ModelChange(version, shift, time.time() if is_new else 0.0)
        elif abs(shift - last.shift) > NOTICEABLE_SHIFT:
            self._changes[name] = ModelChange(version, shift, time.time())
        return self._changes[name].time


def take_turn(database: Database, model: Model, outdated_before: float = 0.0) -> bool:
    """Whether more may be waiting. If not, the next turn can wait for a batch to gather."""
    name, now = model.bundle.name, time.time()
    scored_before = max(now - schedule.RESCORE_SECONDS, outdated_before)
    with database.reading() as connection:
        submitted = schedule.one_turn(submissions.oldest(connection, name, schedule.CASES_AT_ONCE))
        if not (submitted.case_ids or schedule.any_due(connection, name, scored_before, now)):
            return False
    if submitted.case_ids:
        with database.writing() as connection:
            traces.take_over(connection, model.bundle, set(submitted.case_ids))
    with database.writing() as connection:
        due = schedule.lease(connection, name, scored_before, now)
    if due.case_ids:
        _rescore(database, model, due.case_ids)
    return submitted.is_full or due.is_full


def _rescore(database: Database, model: Model, case_ids: list[str]) -> None:
    """No lock is held while the model runs."""
    name = model.bundle.name
    with database.reading() as connection:
        use_indexes(connection)
        cases = list(traces.saved(connection, name, case_ids).values())
        closed = [case for case in cases if case.closed]
        asked = closing.predicted(connection, name, [case.case_id for case in closed]) if closed else set()
    now = time.time()
    scored = items.score(model, [case for case in cases if not case.closed], now)
    endings = closing.endings(model, closed, asked, now)
    seen = [_seen(case, model) for case in (cases if model.bundle.task.actions.control_group else closed)]
    with database.writing() as connection:
        unchanged = schedule.lock_unchanged(connection, name, cases)
        current = [each for each in scored if each.item["case_id"] in unchanged]
        schedule.publish(connection, name, current, now)
        assignments.note(connection, model.bundle, [each for each in seen if each.trace.case_id in unchanged])
        closing.file(connection, name, [each for each in endings if each.case.case_id in unchanged], now)


def _seen(case: StoredCase, model: Model) -> Seen:
    trace = as_modelled(case.trace(model.bundle.task.log), model.bundle)
    return Seen(trace._replace(finished=case.closed), case.time)
