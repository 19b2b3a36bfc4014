from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from sqlalchemy import exc

from app.store import journal, tables
from tests.store.entries import entry, rows


def test_a_duplicate_key_leaves_nothing_behind_and_spares_its_group(database):
    journal.commit(database, [entry("a", key="taken")])
    group = [entry("b"), entry("c", key="taken"), entry("d", key="new"), entry("e", key="new"), entry("f")]
    assert journal.commit(database, group) == [True, False, True, False, True]
    for table in (tables.mentions, tables.predictions, tables.cases):
        assert sorted(row.case_id for row in rows(database, table)) == list("abdf")


def test_an_entry_is_written_whole_or_not_at_all(database):
    with pytest.raises(exc.IntegrityError):
        journal.commit(database, [entry(decision=None)])
    assert rows(database, tables.audit) == rows(database, tables.tallies) == []


def test_a_case_keeps_its_latest_answer_whichever_is_committed_last(database):
    latest = entry(time=3)
    journal.commit(database, [latest, entry(time=1)])
    journal.commit(database, [entry(time=2)])
    assert [row.answer for row in rows(database, tables.cases)] == [latest.audit.request_id]


def test_text_stays_text(database):
    odd = "'; --%s %(audit)s ? \\x00 \" 🙂"
    journal.commit(database, [entry(odd)])
    assert rows(database, tables.cases)[0].case_id == odd


def test_writers_with_the_same_cases_and_keys_do_not_deadlock(database):
    def write(seed):
        shuffled = Random(seed).sample
        groups = ([entry(str(n), key=f"{turn}-{n}") for n in shuffled(range(8), 8)] for turn in range(4))
        return sum(sum(journal.commit(database, group)) for group in groups)

    with ThreadPoolExecutor(3) as threads:
        assert sum(threads.map(write, range(3))) == len(rows(database, tables.predictions)) == 32
