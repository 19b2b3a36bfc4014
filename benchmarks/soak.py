"""Mixed traffic at a fixed rate on Sepsis, with the audit log on Postgres.

python -m benchmarks.soak [--models DIR] [--minutes N] [--rate N]
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, starmap
from pathlib import Path
from random import Random

from app.cases.recalibration import CASES
from app.eventlog.as_json import iso_time, trace_json
from app.eventlog.case import Case
from benchmarks.load import API_KEYS, Request, in_turn, paced
from benchmarks.logs import labelled_task
from benchmarks.servers import memory, serving, trained
from benchmarks.tables import markdown

PERIODS = 6
READS = ("/uncertainty", "/uncertainty/cases", "/audit", "/metrics", "/models", "/readyz")


def post(path: str, **body: object) -> Request:
    return Request(path, json.dumps(body).encode())


def prefixes_of(case: Case, case_id: str) -> list[dict[str, object]]:
    lengths = range(1, min(len(case.trace.events), 20) + 1)
    return [trace_json(case.trace.prefix(length)) | {"case_id": case_id} for length in lengths]


def report(case: Case, case_id: str) -> Request:
    outcome = "undesired" if case.undesired else "desired"
    return post(
        "/outcomes", case_id=case_id, outcome=outcome, finished_at=iso_time(case.trace.events[-1].timestamp)
    )


def fill_calibration(port: int, cases: Sequence[Case]) -> None:
    """Calibration reads more cases until it reaches its limit, and that growth would hide a leak."""
    earlier = [(case, f"earlier-{number}") for number, case in zip(range(CASES * 5 // 4), cycle(cases))]
    groups = (earlier[first : first + 50] for first in range(0, len(earlier), 50))
    batches = [post("/predict/batch", traces=list(chain(*starmap(prefixes_of, group)))) for group in groups]
    in_turn(port, batches)
    paced(port, starmap(report, earlier), rate=len(earlier), seconds=1, connections=4)


def life_of(case: Case, case_id: str, random: Random) -> Iterator[Request]:
    """A question after each of its first events, some of the other routes, and then its outcome."""
    prefixes = prefixes_of(case, case_id)
    yield from (post("/predict", **prefix) for prefix in prefixes)
    chosen = random.choice(prefixes)
    yield random.choice(
        [
            post("/explain", **chosen),
            post("/uncertainty", **chosen),
            post("/conformance", **chosen),
            post("/uncertainty/ice", **chosen, feature="Age"),
            post("/predict/batch", traces=prefixes),
            post("/predict", **chosen, misspelt=True),
        ]
    )
    if random.random() < 0.02:
        yield post("/explain", **chosen, method="revised_plus")
    yield Request(random.choice(READS))
    yield report(case, case_id)
    if random.random() < 0.02:
        yield post("/audit/erasures", case_id=case_id)


def traffic(cases: Sequence[Case]) -> Iterator[Request]:
    random = Random(0)
    for number, case in zip(count(), cycle(cases)):
        yield from life_of(case, f"soak-{number}", random)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models", type=Path, help="a folder with a Sepsis bundle; by default one is trained"
    )
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=int, default=25, help="requests a second")
    options = parser.parse_args()
    _, cases = labelled_task("sepsis")
    requests, minutes, rows = traffic(cases), options.minutes / PERIODS, []
    with serving(options.models or trained("sepsis"), api_keys=API_KEYS, revised_plus_processes=1) as server:
        fill_calibration(server.port, cases)
        for period in range(1, PERIODS + 1):
            timings = paced(server.port, requests, options.rate, minutes * 60)
            answered = [timing for timing in timings if timing.status == 200]
            failed = sum(timing.status >= 500 for timing in timings)
            megabytes = (f"{size:.0f}" for size in memory(server))
            rows.append(
                [f"{period * minutes:.3g}", f"{len(timings):,}", f"{len(answered):,}", failed, *megabytes]
            )
    print(
        markdown(["Minute", "Requests", "200", "5xx", "Worker, MB", "With its explain processes, MB"], rows)
    )


if __name__ == "__main__":
    main()
