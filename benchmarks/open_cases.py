"""Any number of the demo's cases, open as of now, for the benchmarks that need a full worklist."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from random import Random
from typing import Any

import orjson

from app.demo.simulator import simulate
from app.eventlog.as_json import event_json, iso_time
from app.units import DAY
from benchmarks.load import HEADERS, Request, in_turn
from tests.servers import Server, eventually

BATCH, CALLERS, TEAMS = 1000, 2, 20


def open_events(cases: int) -> Iterator[dict[str, Any]]:
    """Every case's first event, then every second one, and so on: no batch names a case twice."""
    random, now, courses = Random(0), time.time(), [case for case in simulate(2000, seed=2) if case.finished]
    chosen = [
        (course := random.choice(courses), random.randrange(1, len(course.events))) for _ in range(cases)
    ]
    ends = [now - random.uniform(0, 4 * DAY) for _ in chosen]
    for step in range(max(length for _, length in chosen)):
        for number, (course, length) in enumerate(chosen):
            if step < length:
                event, shift = course.events[step], ends[number] - course.events[length - 1].timestamp
                sent = event_json(event._replace(start=None)) | {
                    "timestamp": iso_time(event.timestamp + shift)
                }
                if step == 0:
                    sent["attributes"] = {**course.attributes, "team": f"team-{number % TEAMS}"}
                yield {"case_id": f"C-{number * 7919 % cases:07d}", **sent}


def batches(cases: int, model: str = "demo") -> tuple[list[Request], int]:
    """The requests, and how many events they hold."""
    events = list(open_events(cases))
    bodies = ({"model": model, "events": part} for part in batched(events, BATCH, strict=False))
    return [Request("/events", orjson.dumps(body)) for body in bodies], len(events)


def send_all(server: Server, requests: list[Request]) -> None:
    with ThreadPoolExecutor(CALLERS) as threads:
        sent = threads.map(lambda own: in_turn(server.port, requests[own::CALLERS]), range(CALLERS))
        assert {timing.status for timings in sent for timing in timings} == {200}


def wait_until_scored(server: Server) -> None:
    def is_up_to_date() -> bool:
        lines = server.client.get("/metrics", headers=HEADERS).text.splitlines()
        return all(line.endswith(" 0.0") for line in lines if line.startswith("counterflow_stale_cases"))

    time.sleep(2)  # No change is overdue before then.
    eventually(is_up_to_date, seconds=1800, pause=1)


def fill(server: Server, cases: int, model: str = "demo") -> None:
    send_all(server, batches(cases, model)[0])
    wait_until_scored(server)
