from app.store import erasure, journal, outcomes
from tests.store.entries import entry, report


def learned(database, version="v1", complete_until=0, limit=100):
    with database.reading() as connection:
        return outcomes.revision(connection, "m"), outcomes.histories(
            connection, "m", version, complete_until, limit
        )


def test_a_repeat_changes_nothing_and_a_correction_replaces(database):
    journal.commit(database, [entry(), entry()])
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
    assert sorted(history.evidence for history in histories) == [["open"], ["quick"], ["settled"]]


def test_a_polled_case_gives_a_bounded_sample_from_first_to_last(database):
    journal.commit(database, [entry(time=n, evidence=f"{n:04}") for n in range(1000)])
    report(database, "a", True)
    [(evidence, _, _)] = learned(database)[1]
    assert len(evidence) == outcomes.EVIDENCE_PER_CASE
    assert evidence[0] < "0032" and evidence[-1] == "0999"


def test_an_erased_case_is_unlearned(database):
    journal.commit(database, [entry()])
    report(database, "a", True)
    with database.writing() as connection:
        erasure.erase(connection, "m", "a", now=6000)
    assert learned(database) == (2, [])
