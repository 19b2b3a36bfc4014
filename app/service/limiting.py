"""Bounded ways to keep work off the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from app.errors import Overloaded


class Capacity:
    """Refuses at once what would otherwise queue without end. `with` holds one unit of it."""

    def __init__(self, what: str, limit: int) -> None:
        self._what, self._free = what, limit

    def take(self, amount: int = 1) -> None:
        if amount > self._free:
            raise Overloaded(f"Too many {self._what} are waiting; try again shortly")
        self._free -= amount

    def release(self, amount: int) -> None:
        self._free += amount

    def __enter__(self) -> None:
        self.take()

    def __exit__(self, *_: object) -> None:
        self.release(1)


class BoundedPool:
    """A few threads with a short queue."""

    def __init__(self, what: str, threads: int, queue: int) -> None:
        self._capacity = Capacity(what, threads + queue)
        self._threads = ThreadPoolExecutor(threads, what)

    async def run[Result](self, work: Callable[[], Result]) -> Result:
        with self._capacity:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)


class Batcher[Item, Result]:
    """Handles together whatever arrived while the last batch ran. A lone item never waits for company."""

    def __init__(self, handle: Callable[[list[Item]], Awaitable[Sequence[Result]]], largest: int) -> None:
        self._handle, self._largest = handle, largest
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._draining: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> Awaitable[Result]:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        while self._waiting:
            await self._gather()
            batch, self._waiting = self._waiting[: self._largest], self._waiting[self._largest :]
            try:
                results = await self._handle([item for item, _ in batch])
            except Exception as error:
                # Whatever queued meanwhile would only wait out the same fault.
                batch, self._waiting = batch + self._waiting, []
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
            else:
                for (_, future), result in zip(batch, results, strict=True):
                    if not future.done():
                        future.set_result(result)
            await asyncio.sleep(0)

    async def _gather(self) -> None:
        """Let in the requests that have already reached the server: each needs two turns of the loop."""
        seen = 0
        while seen < len(self._waiting) < self._largest:
            seen = len(self._waiting)
            await asyncio.sleep(0)
            await asyncio.sleep(0)
