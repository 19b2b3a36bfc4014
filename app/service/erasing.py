"""Erasing a case while the service goes on answering."""

import asyncio
import time
from collections import deque

from app.service.storage import Storage
from app.store import erasure


async def redact_requests(storage: Storage, model: str, case_id: str, now: float) -> set[str]:
    """Take the case out of its requests in short transactions, and return those requests' ids."""
    places = await storage.read(lambda db: erasure.places(db, model, case_id))
    pending = deque(places)
    while pending:
        started = time.monotonic()
        await storage.write(lambda db: erasure.redact_some(db, pending, now), patience=60)
        if storage.database.is_sqlite:  # Its writers do not queue, but try now and then.
            await asyncio.sleep(time.monotonic() - started)
    return {place.request_id for place in places}
