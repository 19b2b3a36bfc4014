from app.store import erasure, journal, outcomes
from tests.store.entries import entry, report


def learned(database, version="v1"):
    with database.reading() as connection:
        return outcomes.revision(connection, "m"), outcomes.histories(connection, "m", version, 100)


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


def test_open_cases_of_the_same_period_are_part_of_the_history(database):
    journal.commit(database, [entry("before", time=1), entry("ended", time=2), entry("open", time=3)])
    report(database, "ended", True)
    assert [history.undesired for history in learned(database)[1]] == [True, None]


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
