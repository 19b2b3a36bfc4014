"""The database as the event loop sees it: every call runs in a thread, and none waits for ever."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Connection

from app.errors import DatabaseUnavailable
from app.service.limiting import BoundedPool
from app.store.database import Database

TIMEOUT_SECONDS = 10.0


class Storage:
    def __init__(self, database: Database, what: str, threads: int) -> None:
        self.database = database
        self._threads = BoundedPool(what, threads, queue=256)

    async def read[Result](
        self, query: Callable[[Connection], Result], timeout: float = TIMEOUT_SECONDS
    ) -> Result:
        return await self.run(lambda: _within(self.database.reading(), query), timeout)

    async def write[Result](
        self, change: Callable[[Connection], Result], timeout: float = TIMEOUT_SECONDS
    ) -> Result:
        return await self.run(lambda: _within(self.database.writing(), change), timeout)

    async def run[Result](self, work: Callable[[], Result], timeout: float = TIMEOUT_SECONDS) -> Result:
        return await in_time(self._threads.run(work), timeout)


async def in_time[Result](work: Coroutine[Any, Any, Result], timeout: float = TIMEOUT_SECONDS) -> Result:
    """It does not wait for the work to be cancelled, which takes an answer from the database too."""
    running = asyncio.create_task(work)
    try:
        async with asyncio.timeout(timeout):
            return await asyncio.shield(running)
    except TimeoutError as error:
        raise DatabaseUnavailable("The database did not answer in time; try again shortly") from error
    finally:
        running.cancel()


def _within[Result](
    connecting: AbstractContextManager[Connection], work: Callable[[Connection], Result]
) -> Result:
    with connecting as connection:
        return work(connection)
