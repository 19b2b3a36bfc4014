"""The routes and commands that work on the database, by the number of cases that it holds."""

import time
from itertools import count, repeat

from app.eventlog.as_json import iso_time
from benchmarks.commands import timed
from benchmarks.load import API_KEYS, HEADERS
from benchmarks.open_cases import fill, send_all, wait_until_scored
from benchmarks.sizes.logs import FOLDER, models
from benchmarks.sizes.timing import median_ms, request, shown
from benchmarks.tables import markdown
from tests.servers import COUNTERFLOW, Postgres, Server, environment

CLOSED = 0.2
READS = ("/cases", "/impact", "/uncertainty", "/uncertainty/cases", "/metrics", "/readyz")


def table(sizes):
    columns = [dict(_column(cases)) for cases in sizes]
    rows = ((row, *(shown(column[row]) for column in columns)) for row in columns[0])
    return markdown(("Milliseconds, by stored cases", *(f"{cases:,}" for cases in sizes)), rows)


def _column(cases):
    with Postgres() as postgres:
        url = postgres.new_database()
        with Server(models("demo"), database_url=url, api_keys=API_KEYS) as server:
            server.client.headers.update(HEADERS)
            _fill(server, cases)
            answer = server.client.post("/predict", json={"case_id": _case_id(cases - 1)}).json()
            for row, requests in _requests(cases, answer["request_id"]).items():
                yield row, median_ms(server, requests)
        started = time.perf_counter()
        with Server(models("demo"), database_url=url, revised_plus_processes=1):
            yield "`serve`, until it is ready", 1000 * (time.perf_counter() - started)
        for row, arguments in _commands(answer).items():
            run = timed(COUNTERFLOW, *row.split(), *arguments, env=environment(database_url=url))
            yield f"`{row}`", 1000 * run.seconds


def _case_id(number):
    return f"C-{number:07d}"


def _events(numbers, activity):
    step = {"activity": activity, "timestamp": iso_time(time.time())}
    return request("/events", {"events": [{"case_id": _case_id(number), **step} for number in numbers]})


def _fill(server, cases):
    """The first cases are closed."""
    fill(server, cases)
    closed, endings = range(int(cases * CLOSED)), ("Approved", "Declined") * (1 + cases // 5000)
    send_all(server, [_events(closed[at :: len(endings)], ending) for at, ending in enumerate(endings)])
    wait_until_scored(server)


def _requests(cases, request_id):
    """Each request that changes something takes open cases of its own."""
    numbers, one = count(int(cases * CLOSED)), _case_id(cases - 1)

    def about_new_case(path, **body):
        return (request(path, {"case_id": _case_id(number), **body}) for number in numbers)

    return {
        **{f"`GET {path}`": repeat(request(path)) for path in READS},
        "`GET /cases/{case_id}`": repeat(request(f"/cases/{one}")),
        "`GET /audit?limit=1`": repeat(request("/audit?limit=1")),
        "`GET /audit/{request_id}`": repeat(request(f"/audit/{request_id}")),
        "`/predict` by id": about_new_case("/predict"),
        "`/events`, one": (_events([number], "Call customer") for number in numbers),
        "`/outcomes`": about_new_case("/outcomes", outcome="desired"),
        "`/audit/erasures`": about_new_case("/audit/erasures"),
    }


def _commands(answer):
    return {
        "audit verify": [answer["request_id"]],
        "audit restore": [answer["model_version"], "--out", FOLDER / "restored"],
        "audit export": ["--out", FOLDER / "audit.jsonl"],
        "cases export": ["--out", FOLDER / "cases.csv"],
        "audit purge": ["--days", 1e-6],
    }
