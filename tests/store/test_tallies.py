from collections import defaultdict
from random import Random
from statistics import mean, median

import pytest

from app.store import journal, tables, tallies
from app.store.counters import COVERAGES, PROBABILITY_WIDTH, Count
from app.store.tallies import TimeRange
from app.units import HOUR
from tests.store.entries import entry, report, rows


def counted_by_hand(database, window, step):
    buckets = defaultdict(list)
    for row in rows(database, tables.predictions):
        if window.start <= row.time < window.end:
            buckets[row.time // step * step].append(row)
    for start, members in sorted(buckets.items()):
        held = [row.holds_undesired for row in members if row.undesired]
        width = median(row.probability_width for row in members)
        yield (
            start,
            len(members),
            pytest.approx(mean(held)) if held else None,
            pytest.approx(width, rel=0.005),
        )


def tallied(database, window, step):
    with database.reading() as connection:
        for bucket, tally in tallies.by_step(connection, window, step):
            coverage = tally.share(*COVERAGES["undesired"])
            yield bucket.start, tally.total(Count.ALL), coverage, PROBABILITY_WIDTH.median(tally.counts)


def test_tallies_agree_with_the_predictions_in_any_window_before_and_after_compaction(database):
    random = Random(0)
    for _ in range(2):
        group = [
            entry(
                str(random.randrange(40)),
                time=random.uniform(0, 4 * HOUR),
                probability_width=random.uniform(0.01, 1),
                holds_undesired=random.random() < 0.8,
            )
            for _ in range(200)
        ]
        journal.commit(database, group)
        for case in random.choices(range(40), k=20):
            report(database, str(case), random.random() < 0.5)
        for _ in ("fresh", "compacted"):
            for step in (60, 420, 900, HOUR, 2 * HOUR):
                window = TimeRange(["m"], *sorted(random.uniform(0, 4 * HOUR) for _ in range(2)))
                assert list(tallied(database, window, step)) == list(counted_by_hand(database, window, step))
            with database.writing() as connection:
                tallies.compact(connection)
    assert len(rows(database, tables.tallies)) <= 4 * (60 + 12 + 1)
