"""Requests a second under wrk, beside the peers."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import psycopg

from app.bundle.bundle import Bundle
from app.eventlog.as_json import trace_json
from app.eventlog.trace import Trace
from benchmarks.load import wrk
from benchmarks.serving.peers import BareServer, MLServer, as_tensors, as_text
from tests.servers import Server, eventually

OURS = "counterflow, audited"
ROUNDS = 5


def throughput(
    server: Server, bundle: Bundle, traces: Sequence[Trace], seconds: int, connections: int
) -> dict[str, float]:
    """The servers take turns, so that a slow spell of the machine falls on all of them."""
    folder, bodies = bundle.path.resolve(), list(map(trace_json, traces))
    tensors, texts = [as_tensors(bundle, trace) for trace in traces], list(map(as_text, bodies))
    with (
        MLServer(folder, "Network") as network,
        MLServer(folder, "Answers", **_best_batching(folder, texts, connections)) as predictor,
        BareServer() as bare,
    ):
        loads = {
            OURS: (f"{server.url}/predict", bodies),
            "MLServer on ready-made tensors": (network.url + network.predict_path, tensors),
            "MLServer with our predictor": (predictor.url + predictor.predict_path, texts),
            "A bare FastAPI route": (f"{bare.url}/predict", bodies),
        }
        rates = {name: [] for name in loads}
        for name in ROUNDS * list(loads):
            _wait_for_worklist(server)
            rates[name].append(wrk(*loads[name], seconds, connections))
    return {name: median(own) for name, own in rates.items()}


def _best_batching(folder: Path, bodies: Sequence[Any], connections: int) -> dict[str, float]:
    def rate(batching: dict[str, float]) -> float:
        with MLServer(folder, "Answers", **batching) as peer:
            return wrk(peer.url + peer.predict_path, bodies, 2, connections)

    sizes, waits = (connections // 2, connections), (0.005, 0.05)
    best = max(
        ({"max_batch_size": size, "max_batch_time": wait} for size in sizes for wait in waits), key=rate
    )
    print(f"MLServer's best batching at {connections} connections: {best}", file=sys.stderr)
    return best


def _wait_for_worklist(server: Server) -> None:
    """It catches up once requests let up, which must not take the processor from a peer."""
    with psycopg.connect(server.settings["database_url"], autocommit=True) as connection:
        eventually(lambda: not connection.execute("SELECT 1 FROM submissions LIMIT 1").fetchone(), 120)
