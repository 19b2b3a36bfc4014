import time
from random import Random
from statistics import mean

import pytest
from sklearn.metrics import roc_auc_score

from app.cases import outcomes
from app.cases.live_metrics import live_gauges
from app.cases.monitoring import uncertainty_rows
from app.store import journal, tallies
from app.units import DAY
from tests.store.entries import entry, report


def asked(case_id, probability, events_used=1, time=1000.0, **rest):
    return entry(case_id, time, started_at=1.0, probability=probability, events_used=events_used, **rest)


def read(database, **query):
    with database.writing() as connection:
        outcomes.label_late(connection)
        tallies.compact(connection)
        return uncertainty_rows(connection, {"m": DAY}, 0, DAY, DAY, **query)


def test_each_version_has_the_figures_that_its_predictions_give(database):
    random, truth = Random(0), {"v1": [], "v2": []}
    for number in range(120):
        version, risk = random.choice(list(truth)), round(random.betavariate(1, 3), 4)
        undesired = random.random() < (risk if version == "v1" else 0.5)
        decision = "at_risk" if risk > 0.4 else "on_track"
        truth[version].append((risk, undesired, decision))
        journal.commit(database, [asked(str(number), risk, model_version=version, decision=decision)])
        if number % 10 == 0:
            report(database, str(number), not undesired)
        report(database, str(number), undesired)
    rows = read(database, by_version=True)
    assert [row["model_version"] for row in rows] == ["v1", "v2"]
    for row, own in zip(rows, truth.values(), strict=True):
        risks, labels, _ = zip(*own, strict=True)
        flagged = [undesired for _, undesired, decision in own if decision == "at_risk"]
        assert row["n_judged"] == row["cases_judged"] == len(own)
        assert row["rate_predicted"] == pytest.approx(mean(risks), abs=0.001)
        assert row["rate_actual"] == pytest.approx(mean(labels))
        assert row["auc"] == pytest.approx(roc_auc_score(labels, risks), abs=0.005)
        assert (row["n_at_risk"], row["rate_at_risk"]) == (len(flagged), pytest.approx(mean(flagged)))
        assert (row["n_abstain"], row["rate_abstain"]) == (0, None)
    [together] = read(database)
    assert (together["model_version"], together["n"], together["n_judged"]) == (None, 120, 120)


def test_polling_and_settled_answers_add_nothing_before_or_after_the_report(database):
    polls = [asked("a", 0.9, 2, time=1001.0 + second // 2) for second in range(50)]
    settled = asked("a", None, 3, time=1100.0, holds_undesired=None, holds_desired=None)
    journal.commit(database, [asked("a", 0.5), *polls, settled])
    report(database, "a", True)
    journal.commit(database, [asked("a", 0.1, 2, time=900.0), asked("a", 0.7, 4, time=6000.0)])
    [row] = read(database)
    assert (row["n"], row["n_labelled"], row["n_judged"], row["cases_judged"]) == (54, 54, 3, 1)
    assert (row["rate_predicted"], row["auc"]) == (pytest.approx(0.7, abs=0.005), None)


def test_predictions_from_before_versions_were_tallied_stay_in_a_row_of_their_own(database):
    journal.commit(database, [entry("old"), asked("new", 0.5)])
    for case_id in ("old", "new"):
        report(database, case_id, True)
    counts = [
        (row["model_version"], row["n"], row["n_labelled"], row["n_judged"])
        for row in read(database, by_version=True)
    ]
    assert counts == [(None, 1, 1, 0), ("v1", 1, 1, 1)]


def test_only_predictions_whose_cases_have_had_time_to_end_are_mature(database):
    now = time.time()
    for case_id, age, undesired in (("old", 12, True), ("young", 2, False)):
        journal.commit(database, [asked(case_id, 0.5, time=now - age * DAY)])
        report(database, case_id, undesired, at=now)
    with database.reading() as connection:
        rows = uncertainty_rows(connection, {"m": 10 * DAY}, now - 20 * DAY, step=DAY)
        gauges = {gauge.name: gauge.samples for gauge in live_gauges(connection, {"m": 10 * DAY}, now)}
    assert [(row["mature"], row["rate_actual"]) for row in rows] == [(True, 1), (False, 0)]
    rates = {each.labels["period"]: each.value for each in gauges["counterflow_live_actual_rate"]}
    assert rates == {"recent": 0.5, "mature": 1}
