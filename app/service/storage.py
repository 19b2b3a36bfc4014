"""The database as the event loop sees it: every call runs in a thread, and none waits for ever."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from sqlalchemy import Connection

from app.errors import DatabaseUnavailable
from app.service.lanes import Lane
from app.store.database import Database

Result = TypeVar("Result")
PATIENCE_SECONDS = 10.0


class Storage:
    def __init__(self, database: Database, what: str, threads: int) -> None:
        self.database = database
        self._lane = Lane(what, threads, queue=256)

    async def read(self, query: Callable[[Connection], Result], patience: float = PATIENCE_SECONDS) -> Result:
        return await self.run(lambda: _within(self.database.reading(), query), patience)

    async def write(
        self, change: Callable[[Connection], Result], patience: float = PATIENCE_SECONDS
    ) -> Result:
        return await self.run(lambda: _within(self.database.writing(), change), patience)

    async def run(self, work: Callable[[], Result], patience: float = PATIENCE_SECONDS) -> Result:
        try:
            async with asyncio.timeout(patience):
                return await self._lane.run(work)
        except TimeoutError as error:
            raise DatabaseUnavailable("The database did not answer in time; try again shortly") from error


def _within(connecting: AbstractContextManager[Connection], work: Callable[[Connection], Result]) -> Result:
    with connecting as connection:
        return work(connection)
