"""The routes that take a trace, by its length, and those that only describe the service and its model."""

from datetime import datetime
from itertools import cycle, islice, repeat
from urllib.parse import urlencode

from app.eventlog.as_json import iso_time, trace_json
from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.eventlog.trace import Trace
from app.units import MINUTE, YEAR
from benchmarks.load import API_KEYS, HEADERS
from benchmarks.servers import serving
from benchmarks.sizes.logs import models, task_file
from benchmarks.sizes.timing import median_ms, request, shown
from benchmarks.tables import markdown

SERVED = ("demo", "permits")
LENGTHS = (5, 500, 5000)


def table():
    columns = {}
    for name in SERVED:
        with serving(models(name), api_keys=API_KEYS, revised_plus_processes=1) as server:
            [card] = server.client.get("/models", headers=HEADERS).json()
            task = read_task(task_file(name))
            events = _first_events(task)
            for length in LENGTHS:
                asked = _requests(task, card, _stretched(events, length))
                column = {row: shown(median_ms(server, repeat(each))) for row, each in asked.items()}
                columns[f"{name}, {length:,}"] = column
            columns[f"{name}, {LENGTHS[0]}"] |= _descriptions(server, card)
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    return markdown(
        ("Milliseconds, by model and events", *columns),
        ((row, *(column.get(row, "") for column in columns.values())) for row in rows),
    )


def _first_events(task):
    traces = islice(read_log(task.log, task.columns).traces(), 50)
    events = (event for trace in traces for event in task.outcome.before(trace).events)
    return [event for event in events if event.activity not in task.log.finished_when]


def _stretched(events, length):
    """Real events, for as long as is needed, and so close together that no deadline passes."""
    start = events[0].timestamp
    spaced = (
        event._replace(timestamp=start + 10 * MINUTE * at, start=None)
        for at, event in enumerate(islice(cycle(events), length))
    )
    return trace_json(Trace(tuple(spaced)))


def _requests(task, card, running):
    *steps, last = running["events"]
    # A finished case needs its bad ending, or it is settled and nothing is searched for.
    late = {"timestamp": iso_time(datetime.fromisoformat(last["timestamp"]).timestamp() + YEAR)}
    ending = {"activity": task.outcome.endings[0]} if task.outcome.endings else late
    finished = running | {"events": [*steps, last | ending], "finished": True}
    asked = {
        f"`{path}`": request(path, running)
        for path in ("/trace", "/predict", "/uncertainty", "/recommend", "/conformance", "/predict/prefixes")
    }
    asked["`/uncertainty/ice`"] = request(
        "/uncertainty/ice", running | {"feature": card["curves"]["outcome"][0]}
    )
    if card["processing_time"]:
        step = running | {"next": {"activity": steps[0]["activity"]}}
        asked["`/processing-time`"] = request("/processing-time", step)
        asked["with `explain`"] = request("/processing-time", step | {"explain": True})
    batch = {"traces": [running] * (LENGTHS[-1] // len(running["events"]))}
    return asked | {
        "`/explain`": request("/explain", running),
        "of a finished case": request("/explain", finished),
        "by `revised_plus`": request("/explain", finished | {"method": "revised_plus"}),
        f"`/predict/batch`, {LENGTHS[-1]:,} events in all": request("/predict/batch", batch),
    }


def _descriptions(server, card):
    own, feature = f"/models/{card['name']}", urlencode({"feature": card["curves"]["outcome"][0]})
    paths = [
        "/",
        "/docs",
        "/caller",
        "/models",
        own,
        f"{own}/rules",
        f"{own}/rules.decl",
        f"{own}/pdp?{feature}",
    ]
    paths += [f"{own}/attribution"] if card["processing_time"] else []
    groups = {
        "`/healthz`": ["/healthz"],
        "`/openapi.json`": ["/openapi.json"],
        "The slowest other GET": paths,
    }
    return {
        row: shown(max(median_ms(server, repeat(request(path))) for path in group))
        for row, group in groups.items()
    }
