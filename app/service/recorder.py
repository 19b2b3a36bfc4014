"""Committing each request's record before its answer leaves, many requests to a transaction."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection

from app.errors import DatabaseUnavailable, IdempotencyConflict, Unavailable
from app.service.call import Call
from app.service.limiting import Batcher, Capacity
from app.service.metrics import Metrics
from app.service.serialise import to_json
from app.service.storage import Storage, in_time
from app.store import journal
from app.store.direct import DirectConnection
from app.store.records import AuditRow, Entry
from app.store.scrubbing import scrub

SMALL_GROUP = 256 * 1024
NOT_SCRUBBED = (
    "The case is erased from the tables, but its bytes stay in SQLite's files while another connection "
    "reads them; send the request again"
)


class Change(NamedTuple):
    """An answer that comes from changing the database, in the same transaction as its audit row."""

    apply: Callable[[Connection], object]


class Recorder:
    def __init__(self, storage: Storage, metrics: Metrics) -> None:
        self._storage, self._metrics = storage, metrics
        # Its own thread, so that no query or erasure can hold up the answers.
        self._journal = Storage(storage.database, "audit records", threads=1)
        self._direct = None if storage.database.is_sqlite else DirectConnection(storage.database)
        self._batcher = Batcher(self._commit_group, largest=256)
        self._capacity = Capacity("audit records", 10_000)

    async def answer(self, call: Call, response: str) -> bool:
        """False where a duplicate took the idempotency key first, and nothing was written."""
        written = await self._commit(call.answered(response))
        if written:
            self._metrics.count_decisions(call.decisions)
        return written

    async def change(self, call: Call, change: Change) -> str | None:
        """The response, or None where a duplicate took the idempotency key first."""

        def apply(connection: Connection) -> str:
            response = to_json(change.apply(connection))
            journal.append(connection, [call.answered(response)])
            return response

        try:
            with self._metrics.audit_failures.count_exceptions(Unavailable):
                response = await self._storage.write(apply, timeout=60)
        except journal.KeyTaken:
            return None
        if call.erases:
            await self._scrub()
        return response

    async def refusal(self, call: Call, status: int, response: str) -> None:
        await self._commit(call.refused(status, response))

    async def replay(self, call: Call) -> AuditRow | None:
        """The record of the first answer given under the call's idempotency key, if there was one."""
        if (key := call.idempotency_key) is None:
            return None
        with self._metrics.audit_failures.count_exceptions(Unavailable):
            first = await self._storage.read(lambda db: journal.find(db, idempotency_key=key))
        if first is None:
            return None
        if not call.repeats(first):
            raise IdempotencyConflict("Idempotency-Key: it was first used with another body")
        if call.erases:  # Its first attempt may have left bytes behind.
            await self._scrub()
        await self._commit(call.replayed(first))
        return first

    async def close(self) -> None:
        if self._direct:
            await self._direct.close()

    async def _scrub(self) -> None:
        if not await self._storage.run(lambda: scrub(self._storage.database)):
            raise DatabaseUnavailable(NOT_SCRUBBED)

    async def _commit(self, entry: Entry) -> bool:
        with self._metrics.audit_failures.count_exceptions(), self._capacity:
            return await self._batcher.submit(entry)

    async def _commit_group(self, entries: list[Entry]) -> list[bool]:
        """A thread takes what would hold up the event loop, and sorts out duplicates."""
        is_small = sum(len(entry.audit.request or "") for entry in entries) <= SMALL_GROUP
        if self._direct and is_small and await in_time(self._direct.insert_all(*journal.inserts(entries))):
            return [True] * len(entries)
        return await self._journal.run(lambda: journal.commit(self._journal.database, entries))
