"""Events in, rescoring and pages of the worklist, with 10,000 and with 100,000 open cases.

python -m benchmarks.worklist [--models DIR] [--cases N ...]
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import orjson
import psutil

from app.demo.simulator import simulate
from app.eventlog.as_json import iso_time, trace_json
from benchmarks.load import API_KEYS, HEADERS, Request, in_turn, paced, percentile
from benchmarks.open_cases import batches, send_all, wait_until_scored
from benchmarks.servers import trained
from benchmarks.tables import markdown
from tests.servers import Postgres, Server, eventually

RATE, SECONDS = 200, 5
ASKED = 200
"""The cases that /predict is asked about. They join the list."""
PAGES = ("", "?limit=1000", "?decision=at_risk", "?where=team:team-7&where=Channel:web", "?q=c-00012")


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, those that have ended too."""
    parent, total = psutil.Process(pid), 0.0
    for process in (parent, *parent.children()):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def predict_latency(server: Server) -> str:
    bodies = [trace_json(case.prefix(4)) for case in simulate(ASKED, seed=3)]
    requests = (Request("/predict", orjson.dumps(bodies[number % len(bodies)])) for number in count())
    timings = paced(server.port, requests, RATE, SECONDS)
    return f"{percentile(timings, 50):.1f} / {percentile(timings, 99):.1f}"


def seconds_until_listed(server: Server, case_id: str) -> float:
    event = {"case_id": case_id, "activity": "Register", "timestamp": iso_time(started := time.time())}
    server.client.post("/events", json={"events": [event]})
    eventually(lambda: server.client.get("/cases", params={"q": case_id}).json()["total"])
    return time.time() - started


def deep_page(server: Server, cases: int) -> str:
    cursor = {}
    for _ in range(cases * 9 // 10_000):
        cursor = {"cursor": server.client.get("/cases", params={"limit": 1000, **cursor}).json()["next"]}
    return f"?cursor={cursor['cursor']}"


def measure(models: Path, cases: int) -> Iterator[tuple[str, str]]:
    requests, events = batches(cases)
    with (
        Postgres() as postgres,
        Server(models, database_url=postgres.new_database(), api_keys=API_KEYS) as server,
    ):
        server.client.headers.update(HEADERS)
        pids = server.process.pid, postgres.pid
        yield "/predict with nothing to rescore: median / 99th percentile, ms", predict_latency(server)

        started, before = time.monotonic(), list(map(cpu_seconds, pids))
        send_all(server, requests)
        fed, between = time.monotonic(), list(map(cpu_seconds, pids))
        yield "Events a second", f"{events / (fed - started):,.0f}"
        yield "CPU seconds to take them in: worker + Postgres", _spent(before, between)
        yield "/predict while rescoring runs flat out: median / 99th percentile, ms", predict_latency(server)
        yield "A new event shows meanwhile after, s", f"{seconds_until_listed(server, 'newcomer'):.1f}"
        wait_until_scored(server)
        yield "All are scored after the last event, s", f"{time.monotonic() - fed:.0f}"
        yield "CPU seconds for that: worker + Postgres", _spent(between, list(map(cpu_seconds, pids)))

        assert server.client.get("/cases").json()["total"] == cases + ASKED + 1
        pages = {f"`/cases{query}`": query for query in PAGES} | {"A page at 90%": deep_page(server, cases)}
        for name, query in pages.items():
            timings = in_turn(server.port, [Request(f"/cases{query}")] * 15)
            yield (
                f"{name}: median / slowest, ms",
                f"{percentile(timings, 50):.0f} / {percentile(timings, 100):.0f}",
            )


def _spent(before: list[float], after: list[float]) -> str:
    return " + ".join(f"{end - start:.1f}" for start, end in zip(before, after, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models", type=Path, help="a folder with the demo's bundle; by default it is trained"
    )
    parser.add_argument("--cases", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    columns = [dict(measure(options.models or trained("demo"), cases)) for cases in options.cases]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print(markdown(["Open cases", *(f"{cases:,}" for cases in options.cases)], rows))


if __name__ == "__main__":
    main()
