"""Start-up, latency, throughput and memory of one worker on Sepsis, with keys and the audit log on Postgres.

python -m benchmarks.serving [--models DIR] [--seconds N]
"""

import argparse
import gc
import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, count, cycle, islice
from math import ceil
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import Any
from unittest.mock import patch

import psycopg
from numpy import quantile

from app.bundle.bundle import Bundle, load_bundle
from app.eventlog.as_json import trace_json
from app.eventlog.trace import Trace
from app.prediction.predictor import Predictor
from app.why.factors import USUAL_EVENTS, why
from benchmarks.load import API_KEYS, CASE, Request, in_turn, paced, percentile
from benchmarks.logs import labelled_task
from benchmarks.servers import memory, trained
from benchmarks.serving.throughput import OURS, throughput
from benchmarks.tables import markdown
from tests.servers import Postgres, Server

EVENTS = 15
BATCH = 1000
STARTS = 3
CONNECTIONS = (16, 64)
EXPLANATIONS_A_SECOND = 2
Row = tuple[str, str]


def running_cases() -> list[Trace]:
    _, cases = labelled_task("sepsis")
    traces = (case.trace for case in cases if len(case.trace.events) > EVENTS)
    return [trace._replace(events=trace.events[:EVENTS], finished=False, case_id=CASE) for trace in traces]


def post(path: str, body: dict[str, Any], case_id: object) -> Request:
    return Request(path, json.dumps(body | {"case_id": f"{path}-{case_id}"}).encode())


def start_up(server: Server) -> Iterator[Row]:
    seconds = []
    for _ in range(STARTS):
        server.stop()
        started = time.perf_counter()
        server.start().wait()
        seconds.append(time.perf_counter() - started)
    yield "Start-up, to the first 200 from /readyz", f"{median(seconds):.1f} s"


def one_caller(server: Server, bodies: Sequence[Any], at_risk: Sequence[Any]) -> Iterator[Row]:
    for path, chosen in (("/predict", bodies * 5), ("/explain", at_risk)):
        timings = in_turn(server.port, [post(path, body, number) for number, body in enumerate(chosen)])
        yield (
            f"{path}, one caller: median / 99th percentile",
            f"{percentile(timings, 50):.1f} / {percentile(timings, 99):.1f} ms",
        )


def factors(bundle: Bundle, traces: Sequence[Trace]) -> Iterator[Row]:
    def contributions(trace: Trace, events: int) -> dict[str, float]:
        with patch("app.why.factors.USUAL_EVENTS", events):
            return {factor.feature: factor.contribution for factor in why(bundle, trace).factors}

    milliseconds = [1000 * timeit(partial(why, bundle, trace), number=1) for trace in traces]
    pairs = [
        (contributions(trace, USUAL_EVENTS), contributions(trace, 100 * USUAL_EVENTS)) for trace in traces
    ]
    errors = [max(abs(quick[name] - slow[name]) for name in slow) for quick, slow in pairs]
    yield (
        "`why`, in process: median / 95th percentile",
        "{:.1f} / {:.1f} ms".format(*quantile(milliseconds, [0.5, 0.95])),
    )
    yield (
        "The largest error of a `why`: median / 95th percentile",
        "{:.3f} / {:.3f}".format(*quantile(errors, [0.5, 0.95])),
    )


def half_load(
    server: Server, bodies: Sequence[Any], at_risk: Sequence[Any], rate: float, seconds: int, when: str
) -> Iterator[Row]:
    def traffic(path: str, chosen: Sequence[Any], rate: float) -> Any:
        numbered = zip(range(ceil(rate * seconds)), cycle(chosen))
        requests = [post(path, body, f"{when}-{number}") for number, body in numbered]
        return partial(paced, server.port, iter(requests), rate, seconds)

    # The caller shares the cores, so its own encoding and garbage collection are kept out of the timed part.
    callers = traffic("/predict", bodies, rate), traffic("/explain", at_risk, EXPLANATIONS_A_SECOND)
    gc.freeze()
    with ThreadPoolExecutor() as threads:
        loads = list(map(threads.submit, callers))
    predictions, explanations = (load.result() for load in loads)
    yield (
        f"/predict at {rate:,.0f} a second, {when}: median / 99th percentile",
        f"{percentile(predictions, 50):.1f} / {percentile(predictions, 99):.1f} ms",
    )
    yield (
        f"/explain beside it, {EXPLANATIONS_A_SECOND} a second: median",
        f"{percentile(explanations, 50):.0f} ms",
    )


def batches(server: Server, traces: Sequence[Trace]) -> Iterator[Row]:
    def batch(bodies: Sequence[Any]) -> Request:
        named = [body | {"case_id": f"batch-{next(case_ids)}"} for body in islice(cycle(bodies), BATCH)]
        return Request("/predict/batch", json.dumps({"traces": named}).encode())

    def rate(bodies: Sequence[Any], callers: int) -> float:
        requests = [[batch(bodies) for _ in range(5)] for _ in range(callers)]
        started = time.perf_counter()
        with ThreadPoolExecutor(callers) as threads:
            timings = list(chain(*threads.map(partial(in_turn, server.port), requests)))
        assert all(timing.status == 200 for timing in timings)
        return len(timings) * BATCH / (time.perf_counter() - started)

    case_ids, names = count(), [{"events": trace.activities} for trace in traces]
    for kind, bodies in (("full events", list(map(trace_json, traces))), ("activity names", names)):
        rates = " / ".join(f"{rate(bodies, callers):,.0f}" for callers in (1, 2))
        yield f"/predict/batch of {kind}: one caller / two", f"{rates} traces a second"


def measure(server: Server, bundle: Bundle, seconds: int) -> Iterator[Row]:
    traces = running_cases()
    bodies = list(map(trace_json, traces))
    answers = bundle.part(Predictor).predict(traces)
    at_risk = [body for body, answer in zip(bodies, answers, strict=True) if answer.predicted == "undesired"]
    yield from factors(bundle, traces)
    yield from start_up(server)
    in_turn(
        server.port, [post("/explain", at_risk[0] | {"method": "revised_plus", "budget_ms": 60_000}, "warm")]
    )
    yield from one_caller(server, bodies, at_risk)
    few, many = (throughput(server, bundle, traces, seconds, connections) for connections in CONNECTIONS)
    ours = few[OURS]
    for name in few:
        yield (
            f"{name}: {CONNECTIONS[0]} connections / {CONNECTIONS[1]}",
            f"{few[name]:,.0f} / {many[name]:,.0f} a second",
        )
    yield from half_load(server, bodies, at_risk, ours / 2, 3 * seconds, "on a new Postgres")
    with psycopg.connect(server.settings["database_url"], autocommit=True) as connection:
        connection.execute("CHECKPOINT")
    yield from half_load(server, bodies, at_risk, ours / 2, 3 * seconds, "after its first checkpoint")
    yield from batches(server, traces)
    own, whole = memory(server)
    yield "Memory after all this: the worker / with its explain processes", f"{own:.0f} / {whole:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models", type=Path, help="a folder with a Sepsis bundle; by default one is trained"
    )
    parser.add_argument("--seconds", type=int, default=5, help="the length of each wrk run")
    options = parser.parse_args()
    models = options.models or trained("sepsis")
    with Postgres() as postgres:
        settings = {
            "database_url": postgres.new_database(),
            "api_keys": API_KEYS,
            "revised_plus_processes": 1,
        }
        with Server(models, **settings) as server:
            rows = list(measure(server, load_bundle(models / "sepsis"), options.seconds))
    print(markdown(["Measure", "Result"], rows))


if __name__ == "__main__":
    main()
