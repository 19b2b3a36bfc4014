"""The dashboard routes over a million stored predictions, beside plain SQL over the same table.

python -m benchmarks.dashboard [--models DIR] [--predictions N]
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from random import Random

from app.store import journal, tallies
from app.store.database import Database
from app.store.migrate import migrate
from app.store.records import AuditRow, Entry, LatestAnswer, Prediction
from app.units import DAY
from benchmarks.load import API_KEYS, Request, in_turn, percentile
from benchmarks.servers import trained
from benchmarks.tables import markdown
from tests.servers import Postgres, Server

DAYS = 30
PER_CASE = 10
ANSWER = '{"decision":"abstain","note":"%s"}' % ("as long as a real answer " * 16)
PLAIN_ROWS = """
    SELECT floor(time / {step}), count(*), percentile_cont(0.5) WITHIN GROUP (ORDER BY probability_width),
        percentile_cont(0.5) WITHIN GROUP (ORDER BY remaining_high - remaining_low), avg(high::int),
        avg((decision = 'abstain')::int), count(undesired), avg(holds_undesired::int) FILTER (WHERE undesired)
    FROM predictions WHERE model = 'sepsis' AND time >= {start} GROUP BY 1
"""
PLAIN_CASES = """
    SELECT * FROM (
        SELECT DISTINCT ON (case_id) * FROM predictions WHERE undesired IS NULL ORDER BY case_id, time DESC
    ) AS latest ORDER BY decision LIMIT {limit}
"""


def made_up(total: int, now: float) -> Iterator[Entry]:
    """Evenly spread, with widths more varied than a model's. Half the cases have ended."""
    random = Random(0)
    for number in range(total // PER_CASE):
        case_id, at = f"case-{number}", now - DAYS * DAY * (1 - number * PER_CASE / total)
        undesired = random.choice([None, None, True, False])
        predictions = [
            Prediction(
                at, "sepsis", "v", case_id, random.random(), random.random() < 0.25, "abstain", True, True,
                at, 0.0, random.lognormvariate(12, 2), None, undesired, at + DAY,
            )
            for _ in range(PER_CASE)
        ]  # fmt: skip
        priority = random.random() if undesired is None else None
        latest = LatestAnswer("sepsis", case_id, at, at, None, ANSWER, priority)
        yield Entry(AuditRow(case_id, at, None, "/predict/batch", 200), (), predictions, [latest])


def fill(database: Database, entries: Iterator[Entry]) -> None:
    migrate(database)
    while group := list(islice(entries, 1000)):
        with database.writing() as connection:
            journal.append(connection, group)
            tallies.compact(connection)
    with database.writing() as connection:
        connection.exec_driver_sql("ANALYZE")


def questions(now: float) -> Iterator[tuple[str, str, str]]:
    for days, step, seconds in (
        (1, "1h", 3600),
        (1, "1m", 60),
        (7, "15m", 900),
        (30, "1d", DAY),
        (30, "1h", 3600),
        (30, "30m", 1800),
    ):
        start = now - days * DAY
        path = f"/uncertainty?from={start * 1000:.0f}&to={now * 1000:.0f}&step={step}"
        yield f"/uncertainty, {days} d in steps of {step}", path, PLAIN_ROWS.format(step=seconds, start=start)
    for limit in (100, 1000):
        path = f"/uncertainty/cases?limit={limit}"
        yield path, path, PLAIN_CASES.format(limit=limit)


def plain_milliseconds(database: Database, query: str) -> float:
    started = time.perf_counter()
    with database.reading() as connection:
        connection.exec_driver_sql(query).all()
    return (time.perf_counter() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models", type=Path, help="a folder with a Sepsis bundle; by default one is trained"
    )
    parser.add_argument("--predictions", type=int, default=1_000_000)
    options = parser.parse_args()
    models, now, rows = options.models or trained("sepsis"), time.time(), []
    with Postgres() as postgres, closing(Database(url := postgres.new_database())) as database:
        fill(database, made_up(options.predictions, now))
        with Server(models, database_url=url, api_keys=API_KEYS) as server:
            for name, path, query in questions(now):
                ours = percentile(in_turn(server.port, [Request(path)] * 9), 50)
                plain = min(plain_milliseconds(database, query) for _ in range(2))
                rows.append([name, f"{ours:,.0f}", f"{plain:,.0f}"])
    print(markdown(["Request", "Over HTTP, ms", "Plain SQL alone, ms"], rows))


if __name__ == "__main__":
    main()
