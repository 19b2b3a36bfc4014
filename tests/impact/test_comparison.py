"""The background's turns and the comparison, with a clock that the tests move."""

import pytest

from app.audit.retention import purge
from app.bundle.bundle import load_bundle
from app.cases.stored.intake import take_in
from app.demo.simulator import simulate
from app.eventlog.as_json import event_json
from app.impact.comparison import impact
from app.service.call import Call
from app.service.models import Model
from app.units import DAY, HOUR
from tests.api.traces import AT_RISK
from tests.impact.conftest import actions, ids
from tests.store.test_worklist import START, retasked

GOOD, BAD = ["Register", "Approved"], ["Register", "Declined"]


@pytest.fixture
def trial(desk, trial_models):
    desk.model = Model(load_bundle(trial_models / "demo"))
    return desk


def compared(desk, since=None):
    desk.catch_up()
    return desk.read(lambda db: impact(db, desk.model.bundle, desk.now, since))


def named(desk, control, count, prefix="case"):
    return ids(desk.model.bundle.task, control, count, prefix)


def test_the_arms_are_compared_and_a_correction_counts(trial):
    for control, lost in ((False, 2), (True, 18)):
        for number, case_id in enumerate(named(trial, control, 20)):
            trial.feed(case_id, BAD if number < lost else GOOD)
    found = compared(trial)
    assert (found.advised, found.control) == ((20, 2, 0.1, -0.1), (20, 18, 0.9, -0.9))
    assert 0 < found.gain_low < found.gain == pytest.approx(0.8) and found.summary.startswith("Advice helps")
    trial.report(named(trial, True, 1)[0], "desired")
    assert compared(trial).control.undesired == 17
    assert compared(trial, since=START + HOUR).control.cases == 0


def test_short_cases_wait_until_their_cohort_is_old_enough(trial):
    slow, quick = named(trial, True, 2)
    trial.feed(slow, AT_RISK)
    trial.feed(quick, GOOD, first=1)
    found = compared(trial)
    assert (found.control.cases, found.waiting, found.gain) == (0, 2, None)
    trial.now += 2400 * HOUR
    for number in range(9):  # They move the process's clock on by 100 days.
        trial.feed(f"later-{number}", GOOD, first=2400)
    found = compared(trial)
    assert (found.control.cases + found.advised.cases, found.waiting) == (1, 10)


def test_a_case_that_is_lost_counts_though_it_stays_open(trial, demo_bundle, tmp_path):
    late = {"outcome": {"activity": "Flag affordability"}, "actions": actions(demo_bundle, control_group=1.0)}
    trial.model = retasked(demo_bundle, tmp_path / "late", **late)
    trial.feed("lost", ["Register", "Flag affordability"])
    assert compared(trial).control[:2] == (1, 1)


def test_the_stored_arm_holds_when_the_share_changes_and_no_share_assigns_nobody(trial, demo_bundle):
    [case_id], with_control = named(trial, True, 1), trial.model
    trial.feed(case_id, AT_RISK)
    trial.catch_up()
    trial.model = Model(demo_bundle)
    trial.feed(case_id, ["Declined"], first=9)
    trial.feed("outside", GOOD)
    trial.catch_up()
    trial.model = with_control
    found = compared(trial)
    assert (found.control[:2], found.advised.cases, found.waiting) == ((1, 1), 0, 0)


def test_worth_is_the_stake_and_the_costs(trial, demo_bundle, tmp_path):
    priced = actions(demo_bundle, control_group=1.0, costs={"Call customer": 15})
    trial.model = retasked(demo_bundle, tmp_path / "priced", actions=priced, value={"undesired": -400})
    trial.feed("a", ["Register", "Call customer", "Call customer", "Declined"])
    trial.feed("b", GOOD)
    assert compared(trial).control.value == -215


def test_followed_is_the_share_of_the_worklists_advice_that_came_next(trial):
    for case_id, heeds in zip(named(trial, False, 3), (True, True, False), strict=True):
        trial.feed(case_id, AT_RISK)
        trial.catch_up()
        [item] = trial.listed()
        step = item["recommendation"]["activity"] if heeds else "Draft contract"
        trial.feed(case_id, ["Verify identity"], first=1)  # It comes late, and moves the others.
        trial.feed(case_id, [step, "Approved"], first=6)
    found = compared(trial)
    assert (found.followed, found.n_advice) == (pytest.approx(2 / 3), 3)


def test_a_control_case_keeps_its_place_in_the_worklist(trial, demo_bundle):
    for number, case_id in enumerate(named(trial, True, 3) + named(trial, False, 3)):
        trial.feed(case_id, AT_RISK[: 3 + number % 3])
    trial.catch_up()
    with_control = trial.listed()
    trial.model = Model(demo_bundle)
    trial.catch_up(outdated_before=trial.now + 1e-6)
    assert [item["case_id"] for item in with_control] == [item["case_id"] for item in trial.listed()]


def test_a_back_fill_of_training_cases_takes_no_part(trial):
    events = [
        {"case_id": case.case_id, **event_json(each)} for case in simulate()[:5] for each in case.events
    ]
    trial.apply(take_in(events, trial.model.bundle, Call("/events", time=trial.now)))
    found = compared(trial)
    assert (found.advised.cases, found.control.cases, found.waiting) == (0, 0, 0)


def test_erasure_and_retention_reach_the_assignments(trial):
    for case_id in ("erased", "purged"):
        trial.feed(case_id, GOOD)
    trial.catch_up()
    assert "assignments" in trial.holding("erased")
    trial.erase("erased")
    assert trial.holding("erased") == []
    purge(trial.database, 1, trial.now + 2 * DAY)
    assert trial.holding("purged") == []


def test_an_attributes_last_value_is_the_worth_once_the_case_has_closed(trial, demo_bundle, tmp_path):
    everyone = actions(demo_bundle, control_group=1.0)
    trial.model = retasked(demo_bundle, tmp_path / "profit", actions=everyone, value={"attribute": "Profit"})
    trial.ask("lost", BAD, attributes={"Profit": -30})
    trial.ask("won", GOOD, attributes={"Profit": 130})
    trial.ask("blank", GOOD)
    trial.ask("open", AT_RISK, first=1, attributes={"Profit": 999})
    found = compared(trial)
    assert (found.control, found.waiting) == ((2, 1, 0.5, 50), 2)
