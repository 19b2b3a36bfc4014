import time
from statistics import median

import pytest

from tests.api.traces import AT_RISK, SMOOTH, answer, problem, trace
from tests.servers import eventually


@pytest.fixture
def since_now(client):
    """Reads the dashboard's row for all that is predicted from now on."""
    query = {"model": "demo", "from": int(time.time() * 1000) + 1, "step": "1000w"}
    time.sleep(0.002)
    return lambda: answer(client.get("/uncertainty", params=query))


def open_cases(client):
    return answer(client.get("/uncertainty/cases", params={"limit": 1000}))


def test_a_row_sums_up_the_real_predictions_and_polls_add_none(client, since_now):
    assert since_now() == []
    bodies = [trace(AT_RISK[:length]) for length in range(1, 6)]
    replies = answer(client.post("/predict/batch", json={"traces": bodies}))["results"]
    client.post("/predict", json=trace(what_if=True))
    client.post("/predict", json=trace(finished=True))  # It is settled, so it only counts.
    [row] = since_now()
    widths = [reply["probability_high"] - reply["probability_low"] for reply in replies]
    assert (row["n"], row["n_labelled"], row["coverage_desired"]) == (6, 0, None)
    assert row["probability_width_p50"] == pytest.approx(median(widths), rel=0.005)
    assert row["share_abstain"] == sum(reply["decision"] == "abstain" for reply in replies) / 5
    assert since_now() == [row]


def test_repeated_or_corrected_feedback_counts_once(client, since_now, case_id):
    reply = answer(client.post("/predict", json=trace(case_id=case_id)))
    for outcome in ("desired", "desired", "undesired"):
        report = {"case_id": case_id, "outcome": outcome, "finished_at": "2026-12-01"}
        assert answer(client.post("/outcomes", json=report))["predictions"] == 1
    [row] = since_now()
    assert (row["n"], row["n_labelled"], row["coverage_desired"], row["coverage_time"]) == (1, 1, None, 0)
    assert row["coverage_undesired"] == ("undesired" in reply["prediction_set"])


def test_feedback_on_an_unknown_case_says_so(client, case_id):
    reply = answer(client.post("/outcomes", json={"case_id": case_id, "outcome": "desired"}))
    assert (reply["predictions"], reply["warnings"][0]["code"]) == (0, "unknown_case")


@pytest.mark.parametrize(("finished_at", "cause"), [("2172-03-02", "future"), ("2026-03-01", "before")])
def test_an_impossible_ending_is_refused_and_changes_nothing(client, case_id, finished_at, cause):
    client.post("/predict", json=trace(case_id=case_id))
    report = {"case_id": case_id, "outcome": "desired", "finished_at": finished_at}
    assert cause in problem(client.post("/outcomes", json=report), 422)["detail"]
    assert case_id in [row["case_id"] for row in open_cases(client)]


def test_a_prediction_that_its_outcome_overtook_is_labelled(client, since_now, case_id):
    client.post("/outcomes", json={"case_id": case_id, "outcome": "desired", "finished_at": "2026-03-09"})
    client.post("/predict", json=trace(case_id=case_id))
    eventually(lambda: since_now()[0]["n_labelled"] == 1)
    assert case_id not in [row["case_id"] for row in open_cases(client)]


def test_open_cases_show_their_latest_answer_by_priority(client, case_id):
    calm, risky, finished, reported = (f"{case_id}-{n}" for n in range(4))
    bodies = [
        *(trace(case_id=each) for each in (calm, finished, reported)),
        trace(SMOOTH, case_id=calm),
        trace([*AT_RISK, "A private note"], case_id=risky),
        trace(case_id=finished, finished=True),
    ]
    client.post("/predict/batch", json={"traces": bodies})
    client.post("/outcomes", json={"case_id": reported, "outcome": "desired"})
    client.post("/predict", json=trace(case_id=reported))
    rows = [row for row in open_cases(client) if row["case_id"].startswith(case_id)]
    assert [row["case_id"] for row in rows] == [risky, calm]
    assert "A private note" not in str(rows)
    record = answer(client.get(f"/audit/{rows[1]['request_id']}"))
    assert record["request"]["traces"][rows[1]["position"]] == bodies[3]


def test_a_period_is_iso_or_epoch_milliseconds(client):
    client.post("/predict", json=trace())
    assert answer(client.get("/uncertainty?from=2020-01-01T00:00:00+01:00&to=1609459200000")) == []
    assert sum(row["n"] for row in answer(client.get("/uncertainty"))) > 0
    problem(client.get("/uncertainty?from=2021-01-01&to=2020-01-01"), 422)
