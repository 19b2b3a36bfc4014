"""Cases that run by the real clock, and the sending of their events to the demo's own /events."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import lru_cache
from http.client import HTTPConnection, HTTPException
from random import Random
from typing import Any

import orjson

from app.demo.advised import Adviser, carried_on
from app.demo.simulator import simulate
from app.eventlog.as_json import event_json
from app.eventlog.trace import Event, Trace
from app.units import DAY

DAYS, CASES_A_DAY = 60, 30
HEEDED = 0.4
"""The share of advice that staff take."""
EVENTS_AT_ONCE = 2000
PAUSE_SECONDS, RETRY_SECONDS = 5, 0.2


def live_cases(now: float, adviser: Adviser) -> list[Trace]:
    """Those of the last weeks, each to its end. A day's cases are the same in every run of the demo."""
    today = int(now // DAY)
    return [case for day in range(today - DAYS, today + 1) for case in _cases_of(day, adviser)]


def events_between(after: float, until: float, adviser: Adviser) -> Iterator[dict[str, Any]]:
    for case in live_cases(until, adviser):
        first = case.events[0]._replace(attributes={**case.attributes, **case.events[0].attributes})
        for event in (first, *case.events[1:]):
            if after < (event.timestamp or 0) <= until:
                yield {"case_id": case.case_id, **event_json(event)}


def feed(host: str, port: int, key: str, adviser: Adviser) -> None:
    """For ever. What could not be sent, as before the server is up, goes with the next batch."""
    sent_until = 0.0
    while True:
        now = time.time()
        events = list(events_between(sent_until, now, adviser))
        batches = (events[at : at + EVENTS_AT_ONCE] for at in range(0, len(events), EVENTS_AT_ONCE))
        if all(_send(host, port, key, batch) for batch in batches):
            sent_until = now
        time.sleep(PAUSE_SECONDS if sent_until == now else RETRY_SECONDS)


def _send(host: str, port: int, key: str, events: list[dict[str, Any]]) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, timeout=60)) as connection:
        connection.request(
            "POST", "/events", orjson.dumps({"model": "demo", "events": events}), {"X-API-Key": key}
        )
        return connection.getresponse().status < 500
    return False


@lru_cache(maxsize=DAYS + 1)
def _cases_of(day: int, adviser: Adviser) -> list[Trace]:
    random, date = Random(day), datetime.fromtimestamp(day * DAY, UTC)
    applications = simulate(CASES_A_DAY, seed=day)
    starts = sorted(day * DAY + random.randrange(DAY) for _ in applications)
    begun = [
        Trace(_starting_at(start, case.events[:1]), f"L-{date:%y%m%d}-{number:02d}", case.attributes)
        for number, (start, case) in enumerate(zip(starts, applications, strict=True), 1)
    ]
    return carried_on(begun, adviser, HEEDED)


def _starting_at(start: float, events: tuple[Event, ...]) -> tuple[Event, ...]:
    shift = start - (events[0].timestamp or 0)
    return tuple(
        event._replace(timestamp=(event.timestamp or 0) + shift, start=event.start and event.start + shift)
        for event in events
    )
