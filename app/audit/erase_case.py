"""Erasing a case while the service goes on answering."""

import asyncio
import time
from collections import deque
from typing import TypedDict

from sqlalchemy import Connection

from app.audit import erasure
from app.service.call import Call
from app.service.recorder import Change
from app.service.service import Service
from app.service.storage import Storage


class ErasureOut(TypedDict):
    request_id: str
    model: str
    requests: int
    predictions: int


async def erase_case(service: Service, call: Call, model: str, case_id: str) -> Change:
    """Most of the work is done here; the change that is returned completes it."""
    if not await service.storage.read(lambda db: erasure.has_records(db, model, case_id)):
        service.models.get(model)  # A retired model's cases can be erased, but a misspelt name is an error.
    done = await redact_requests(service.storage, model, case_id, call.time)

    def apply(connection: Connection) -> ErasureOut:
        requests, predictions = erasure.erase(connection, model, case_id, call.time, done)
        return {
            "request_id": call.request_id,
            "model": model,
            "requests": requests,
            "predictions": predictions,
        }

    return Change(apply)


async def redact_requests(storage: Storage, model: str, case_id: str, now: float) -> set[str]:
    """Take the case out of its requests in short transactions, and return those requests' ids."""
    places = await storage.read(lambda db: erasure.places(db, model, case_id))
    pending = deque(places)
    while pending:
        started = time.monotonic()
        await storage.write(lambda db: erasure.redact_some(db, pending, now), timeout=60)
        if storage.database.is_sqlite:  # Its writers do not queue, but try now and then.
            await asyncio.sleep(time.monotonic() - started)
    return {place.request_id for place in places}
