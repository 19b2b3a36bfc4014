"""Every command and route on small and large inputs: python -m benchmarks.sizes [LOG ...]

The baseline for commands is `inspect`, which only reads the log; for routes it is /healthz.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice

import psutil

from app.demo.files import write_demo
from app.eventlog.as_json import trace_json
from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.eventlog.trace import Trace
from app.units import HOUR
from benchmarks.load import API_KEYS, KEY, Request, in_turn, percentile
from benchmarks.logs import data_folder
from benchmarks.servers import CACHE, serving
from benchmarks.tables import markdown
from tests.servers import COUNTERFLOW

FOLDER = CACHE / "sizes"
LOGS = ("small", "demo", "sepsis", "permits", "loans", "fines")
SERVED = ("demo", "permits")
LENGTHS = (5, 50, 500, 5000)
PERMITS = """name = "permits"
log = {{ path = {path} }}
outcome = {{ longer_than = "P120D" }}
"""


def task_file(name):
    if name in ("small", "demo"):
        return write_demo(FOLDER / name, **({"cases": 200} if name == "small" else {}))
    if name != "permits":
        return data_folder() / "tasks" / f"{name}.toml"
    path = FOLDER / "permits.toml"
    path.write_text(PERMITS.format(path=json.dumps(str(data_folder().resolve() / "logs/bpic2015_4.xes.gz"))))
    return path


def run(*arguments):
    """Seconds, and the peak of the memory that its processes hold together."""
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        command = psutil.Popen([COUNTERFLOW, *map(str, arguments)], stdout=output, stderr=subprocess.STDOUT)
        while command.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (command, *command.children(True))))
            time.sleep(0.1)
        output.seek(0)
        assert command.returncode == 0, output.read()
    return f"{time.perf_counter() - started:.1f} s, {peak / 1e9:.1f} GB"


def command_row(name):
    print(name, file=sys.stderr)
    task, bundle = task_file(name), FOLDER / f"models-{name}" / name
    log = read_task(task).log.path
    found = json.loads(subprocess.check_output([COUNTERFLOW, "inspect", task, "--json"]))
    return (
        name,
        *(f"{found[count]:,}" for count in ("cases", "events", "activities")),
        run("inspect", task),
        run("train", task, "--out", bundle),
        run("evaluate", bundle, log),
        run("score", bundle, log, "--out", FOLDER / "scores.parquet"),
    )


def stretched_trace(events, length):
    """Real events, an hour apart, for as long as is needed."""
    start = events[0].timestamp
    spaced = (
        event._replace(timestamp=start + HOUR * hour, start=None)
        for hour, event in enumerate(islice(cycle(events), length))
    )
    return trace_json(Trace(tuple(spaced)))


def route_times(name, port, model):
    task = read_task(task_file(name))
    traces = islice(read_log(task.log, task.columns).traces(), 50)
    events = [event for trace in traces for event in task.outcome.before(trace).events]
    posts = {
        "/predict": {},
        "/uncertainty": {},
        "/conformance": {},
        "/predict/prefixes": {},
        "/uncertainty/ice": {"feature": model["curves"]["outcome"][0]},
        "/explain, running": {},
        "/explain, finished": {"finished": True},
        "/explain, revised_plus": {"finished": True, "method": "revised_plus"},
    } | ({"/processing-time": {"next": {"activity": events[0].activity}}} if name == "demo" else {})

    def median(path, body=None):
        request = Request(path, body and json.dumps(body).encode())
        slow = in_turn(port, [request])[0].milliseconds > 200
        return f"{percentile(in_turn(port, [request] * (1 if slow else 9)), 50):,.1f}"

    def asked(body, options):
        """A finished case needs its bad ending, or it is settled and nothing is searched for."""
        if options.get("finished") and task.outcome.endings:
            *steps, last = body["events"]
            body = body | {"events": [*steps, last | {"activity": task.outcome.endings[0]}]}
        return body | options

    bodies = [stretched_trace(events, length) for length in LENGTHS]
    for route, options in posts.items():
        yield name, f"POST {route}", *(median(route.split(",")[0], asked(body, options)) for body in bodies)
    batches = ({"traces": [body] * (LENGTHS[-1] // len(body["events"]))} for body in bodies)
    yield name, "POST /predict/batch of 5,000 events", *(median("/predict/batch", each) for each in batches)
    own = f"/models/{model['name']}"
    for path in ("/healthz", own, f"{own}/rules", "/uncertainty", "/audit?limit=1", "/metrics"):
        yield name, f"GET {path}", median(path), "", "", ""


def main():
    names = sys.argv[1:] or LOGS
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    header = "Log", "Cases", "Events", "Activities", "`inspect`", "`train`", "`evaluate`", "`score`"
    print(markdown(header, map(command_row, names)), flush=True)
    rows = []
    for name in (name for name in SERVED if name in names):
        with serving(FOLDER / f"models-{name}", api_keys=API_KEYS, revised_plus_processes=1) as server:
            (model,) = server.client.get("/models", headers={"X-API-Key": KEY}).json()
            rows += route_times(name, server.port, model)
    if rows:
        print("", markdown(("Model", "Median, ms", *(f"{n:,} events" for n in LENGTHS)), rows), sep="\n")


if __name__ == "__main__":
    main()
