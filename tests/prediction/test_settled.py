"""What a trace settles is computed. The model is fitted on tickets that only their time left tells apart."""

from datetime import datetime, timedelta
from random import Random

import numpy as np
import pytest

from app.bundle.parts import Parts
from app.counterfactuals.variations import Variations
from app.errors import InvalidTrace
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.labels.labelling import label_cases
from app.prediction.fit import committee
from app.prediction.fit.fitter import fit_predictor
from app.prediction.flat import flat_answer
from app.prediction.predictor import Predictor
from app.units import HOUR

CLOCK = {"starts": "Open", "stops": "Resolve"}
OPENED = datetime.fromisoformat("2026-03-02T09:00Z").timestamp()


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    random, rows = Random(0), ["case,activity,timestamp,Due"]
    for case in range(400):
        start = datetime(2026, 1, 1) + timedelta(hours=7 * case)
        due = start + timedelta(hours=random.uniform(2, 40))
        steps = {"Call": -1, "Open": 0, "Work": 1, "Resolve": random.uniform(16, 24), "Close": 50}
        for activity, hours in steps.items() if case % 40 != 1 else [("Call", 0), ("Close", 1)]:
            rows.append(f"{case},{activity},{start + timedelta(hours=hours):%FT%T},{due:%d.%m.%Y %H:%M}")
    (path := tmp_path_factory.mktemp("tickets") / "log.csv").write_text("\n".join(rows))
    return Task(
        name="t", log={"path": path, "finished_when": "Close"}, outcome={"due": "Due", "clock": CLOCK}
    )


@pytest.fixture(scope="module")
def labelled(task):
    return label_cases(task, read_log(task.log, task.columns).traces())


@pytest.fixture(scope="module")
def files(task, labelled):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(committee, "ROUNDS", 3)
        return fit_predictor(task, labelled.cases)


@pytest.fixture(scope="module")
def predictor(task, files):
    return Parts(task, files).part(Predictor)


def ticket(due="2026-03-03T09:00Z", **hours):
    events = tuple(Event(activity, OPENED + after * HOUR) for activity, after in hours.items())
    return Trace(events, attributes={"Due": due} if due else {})


def answer(predictor, trace):
    return flat_answer(predictor.predict([trace])[0])


def test_a_case_whose_clock_never_starts_is_counted_and_not_judged(labelled, predictor):
    assert labelled.dropped["the clock never started"] == 10
    given = answer(predictor, ticket(Call=0, Close=1)._replace(finished=True))
    assert (given["decision"], given["due_at"]) == ("abstain", None)
    assert [each["code"] for each in given["warnings"]] == ["clock_never_started"]


def test_the_model_reads_the_time_left(predictor):
    tight, ample = (
        ticket(due, Call=-1, Open=0, Work=1) for due in ("2026-03-02T15:00Z", "2026-03-03T21:00Z")
    )
    assert answer(predictor, tight)["probability"] > 0.9 > 0.1 > answer(predictor, ample)["probability"]


def test_a_case_with_a_minute_left_is_all_but_lost(predictor):
    trace = ticket("2026-03-03T21:00Z", Call=-1, Open=0, Work=1)
    assert answer(predictor, trace._replace(as_of=OPENED + 36 * HOUR - 60))["probability"] > 0.9


@pytest.mark.parametrize(("resolved", "probability", "decision"), [(24, 0, "on_track"), (25, 1, "at_risk")])
def test_a_stopped_clock_settles_and_the_remaining_time_is_still_predicted(
    predictor, resolved, probability, decision
):
    given = answer(predictor, ticket(Call=-1, Open=0, Resolve=resolved)._replace(as_of=OPENED + 30 * HOUR))
    assert (given["decision"], given["reason"]) == (decision, "outcome_observed")
    assert given["probability_low"] == given["probability"] == given["probability_high"] == probability
    assert given["due_at"] == "2026-03-03T09:00:00+00:00"
    assert given["remaining_seconds"] > HOUR


def test_a_missing_due_time_is_a_warning_and_an_unreadable_one_an_error(predictor):
    given = answer(predictor, ticket(None, Call=-1, Open=0))
    assert (given["due_at"], [each["code"] for each in given["warnings"]]) == (None, ["no_deadline"])
    with pytest.raises(InvalidTrace, match="'Due' must be an ISO 8601 date or time, not 'soon'"):
        answer(predictor, ticket("soon", Open=0))


def test_an_edited_trace_is_judged_by_the_same_clock(predictor):
    variations = Variations(predictor, ticket(Call=-1, Open=0, Work=20, Resolve=30))
    candidates = np.array([[0, 1, 2, 3], [0, 1, 3, -1], [0, 1, 2, -1]])
    risks = variations.risk(candidates).probability
    assert risks[:2].tolist() == [1, 0]
    assert risks == pytest.approx(predictor.probabilities(list(map(variations.trace, candidates))))


@pytest.mark.parametrize(
    ("outcome", "ends_at", "sent", "settled"),
    [
        ({"activity": "Call"}, "last_event", {}, None),
        ({"activity": "Call"}, "last_event", {"finished": True}, 0),
        ({"activity": "Call"}, "last_event", {"finished": True, "may_resume": True}, None),
        ({"activity": "Call"}, "finish", {}, 0),
        ({"activity": "Work"}, "last_event", {}, 1),
        ({"attribute": "paid", "equals": False}, "finish", {}, None),
        ({"attribute": "paid", "equals": False}, "finish", {"attributes": {"paid": "False"}}, 1),
        ({"attribute": "paid", "equals": False}, "finish", {"attributes": {"paid": True}}, 0),
        ({"attribute": "paid", "equals": False}, "last_event", {"attributes": {"paid": False}}, None),
    ],
)
def test_every_kind_settles_either_way(demo_bundle, outcome, ends_at, sent, settled):
    task = Task(
        name="t", log={"path": "a.csv", "finished_when": "Close", "ends_at": ends_at}, outcome=outcome
    )
    trace = ticket(None, Open=0, Work=1, Close=2)._replace(**sent)
    given = answer(Parts(task, demo_bundle.files).part(Predictor), trace)
    assert (given["probability"] if given["reason"] == "outcome_observed" else None) == settled
    assert task.outcome.settled(trace) == settled


def test_a_case_that_is_over_gets_one_answer_with_and_without_the_network(predictor):
    over = ticket(Call=-1, Open=0, Work=1, Resolve=25, Close=50)._replace(finished=True)
    beside_a_running_one = predictor.predict([over, ticket(Call=-1, Open=0)])[0]
    assert answer(predictor, over) == flat_answer(beside_a_running_one)
