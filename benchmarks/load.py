"""Two kinds of load: as much as a server will take (wrk), and a fixed rate."""

import json
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

KEY = "benchmark-secret"
API_KEYS = f"benchmark:admin:{KEY}"
HEADERS = {"Content-Type": "application/json", "X-API-Key": KEY}
CASE = "@case"
"""In a body, wrk replaces this with a new case id for each request."""

WRK_SCRIPT = f"""
local bodies, sent, run = {{}}, 0, os.time()
wrk.method, wrk.headers["Content-Type"], wrk.headers["X-API-Key"] = "POST", "application/json", "{KEY}"
function init(arguments)
  for line in io.lines(arguments[1]) do table.insert(bodies, line) end
end
function request()
  sent = sent + 1
  return wrk.format(nil, nil, nil, (bodies[sent % #bodies + 1]:gsub("{CASE}", run .. "-" .. sent, 1)))
end
"""


class Request(NamedTuple):
    path: str
    body: bytes | None = None


class Timing(NamedTuple):
    path: str
    status: int
    milliseconds: float


def wrk(url: str, bodies: Sequence[Any], seconds: int, connections: int = 16) -> float:
    """Requests a second, all of which must succeed."""
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "post.lua"), Path(folder, "bodies")
        script.write_text(WRK_SCRIPT)
        lines.write_text("\n".join(map(json.dumps, bodies)))
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s", "-s", script]
        report = subprocess.check_output(["wrk", *options, url, "--", lines], text=True)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def send(connection: HTTPConnection, request: Request) -> int:
    connection.request("GET" if request.body is None else "POST", request.path, request.body, HEADERS)
    with connection.getresponse() as response:
        response.read()
        return response.status


def in_turn(port: int, requests: Sequence[Request]) -> list[Timing]:
    """One request after another, on one connection."""
    connection, timings = HTTPConnection("127.0.0.1", port), []
    for request in requests:
        started = time.perf_counter()
        status = send(connection, request)
        timings.append(Timing(request.path, status, (time.perf_counter() - started) * 1000))
    connection.close()
    return timings


def paced(
    port: int, requests: Iterator[Request], rate: float, seconds: float, connections: int = 16
) -> list[Timing]:
    """Each request is timed from when it was due, so that a stall counts against all that it held up."""
    numbers, lock, started = count(), threading.Lock(), time.perf_counter()

    def caller(_: int) -> list[Timing]:
        connection, timings = HTTPConnection("127.0.0.1", port), []
        while True:
            with lock:
                if (number := next(numbers)) >= rate * seconds:
                    connection.close()
                    return timings
                due, asked = started + number / rate, next(requests)
            time.sleep(max(due - time.perf_counter(), 0))
            status = send(connection, asked)
            timings.append(Timing(asked.path, status, (time.perf_counter() - due) * 1000))

    with ThreadPoolExecutor(connections) as threads:
        return [timing for timings in threads.map(caller, range(connections)) for timing in timings]


def percentile(timings: Sequence[Timing], rank: float) -> float:
    assert all(timing.status == 200 for timing in timings), {timing.status for timing in timings}
    return float(np.percentile([timing.milliseconds for timing in timings], rank))
