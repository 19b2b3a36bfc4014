import pytest

from app.audit import erasure
from app.cases import latest_answers, outcomes
from app.store import journal, tables, tallies
from app.store.counters import Count
from tests.store.entries import entry, report, rows


def learned(database, version="v1", complete_until=0, limit=100):
    with database.reading() as connection:
        return outcomes.revision(connection, "m"), outcomes.histories(
            connection, "m", version, complete_until, limit
        )


def test_a_repeat_changes_nothing_and_a_correction_replaces(database):
    journal.commit(database, [entry(started_at=1), entry(started_at=1)])
    report(database, "a", True, finished_at=50.0)
    report(database, "a", True)
    assert learned(database) == (1, [(["[]"], True, 50.0)])
    report(database, "a", False)
    assert learned(database) == (2, [(["[]"], False, 50.0)])


def test_a_version_learns_from_its_own_predictions_only(database):
    journal.commit(database, [entry("a"), entry("b", model_version="v2", evidence="[2]")])
    report(database, "a", True)
    report(database, "b", False)
    assert learned(database, "v2")[1] == [(["[2]"], False, None)]


def test_a_complete_cohort_is_chosen_by_start_however_many_reports_came_since(database):
    starts = {"longest": 1, "settled": 8, "lost": 9, "young": 11, "quick": 12, "open": 13}
    journal.commit(database, [entry(case, time, evidence=case) for case, time in starts.items()])
    for at, case in enumerate(["settled", "young", "quick", "longest"]):
        report(database, case, True, at=at)
    _, histories = learned(database, complete_until=10, limit=1)
    assert sorted(history.evidence for history in histories) == [["lost"], ["open"], ["quick"], ["settled"]]


def test_a_polled_case_gives_a_bounded_sample_from_first_to_last(database):
    journal.commit(database, [entry(time=n, evidence=f"{n:04}") for n in range(1000)])
    report(database, "a", True)
    [(evidence, _, _)] = learned(database)[1]
    assert len(evidence) == outcomes.EVIDENCE_PER_CASE
    assert evidence[0] < "0032" and evidence[-1] == "0999"


def settled(database):
    """Each prediction's label, how many of them the dashboard counts, and the open cases."""
    with database.writing() as connection:
        outcomes.label_late(connection)
        assert not outcomes.any_late(connection)
        [(_, tally)] = tallies.by_step(connection, tallies.TimeRange(["m"], 0, 36_000), 36_000)
        still_open = [case.case_id for case in latest_answers.by_priority(connection, ["m"], 10, now=0)]
    labels = [row.undesired for row in sorted(rows(database, tables.predictions), key=lambda row: row.time)]
    return labels, tally.total(Count.LABELLED), still_open


@pytest.mark.parametrize("arrived", [900, 6000])
def test_a_prediction_written_after_the_outcome_is_labelled(database, arrived):
    journal.commit(database, [entry(started_at=1, evidence="first")])
    report(database, "a", True, finished_at=50.0)
    journal.commit(database, [entry(time=arrived, started_at=1, evidence="late")])
    assert settled(database) == ([True, True], 2, [])
    assert learned(database) == (2, [(["first", "late"], True, 50.0)])


@pytest.mark.parametrize("finished_at", [50.0, None])
def test_a_case_that_begins_after_its_ids_outcome_is_new_and_has_its_own(database, finished_at):
    journal.commit(database, [entry(started_at=1, evidence="old")])
    report(database, "a", True, finished_at)
    journal.commit(database, [entry(time=6000, evidence="new")])
    assert settled(database) == ([True, None], 1, ["a"])
    assert report(database, "a", False, at=7000) == 1
    assert settled(database) == ([True, False], 2, [])
    assert learned(database)[1] == [(["new"], False, None)]
    with database.writing() as connection:
        assert erasure.erase(connection, "m", "a", now=8000).predictions == 2


def test_a_trace_of_the_earlier_case_that_comes_again_does_not_join_the_new_one(database):
    journal.commit(database, [entry(started_at=1, evidence="old")])
    report(database, "a", True, finished_at=50.0)
    journal.commit(database, [new := entry(time=6000, evidence="new")])
    journal.commit(database, [entry(time=6500, started_at=1, evidence="old again")])
    assert [row.answer for row in rows(database, tables.cases)] == [new.latest[0].answer]
    assert report(database, "a", False, at=7000) == 1
    assert learned(database)[1] == [(["new"], False, None)]


def test_outcomes_of_unknown_cases_crowd_nothing_out(database):
    journal.commit(database, [entry()])
    report(database, "a", True)
    assert report(database, "unknown", True, at=6000) == 0
    assert learned(database, limit=1) == (1, [(["[]"], True, None)])


def test_an_erased_case_is_unlearned(database):
    journal.commit(database, [entry()])
    report(database, "a", True)
    with database.writing() as connection:
        erasure.erase(connection, "m", "a", now=6000)
    assert learned(database) == (2, [])
