import csv
from pathlib import Path

import numpy as np
import pytest

from app.demo.files import write_demo
from app.demo.process import POSSIBLE_AFTER, REMEDIES, UNDESIRED
from app.demo.simulator import simulate, true_gain, true_risk
from app.eventlog.task import read_task
from app.eventlog.trace import Event, Trace
from app.units import DAY


@pytest.fixture(scope="module")
def log():
    return simulate(2000, seed=0)


def running(*activities):
    events = tuple(Event(activity, 1e9 + 3600 * hour) for hour, activity in enumerate(activities))
    return Trace(events, attributes={"Amount": 9000.0, "Income": 50000.0, "Channel": "branch"})


def test_a_seed_decides_the_log():
    assert simulate(30, seed=1) == simulate(30, seed=1) != simulate(30, seed=2)


def test_only_the_last_cases_are_open_and_they_have_no_ending(log):
    still_open = [index for index, trace in enumerate(log) if not trace.finished]
    assert 20 < len(still_open) < 150
    assert min(still_open) > 1500
    assert all(0 < true_risk(log[index]) < 1 for index in still_open)


def test_true_risk_is_the_rate_at_which_such_cases_end_badly(log):
    pairs = [
        (true_risk(trace.prefix(length)), trace.activities[-1] in UNDESIRED)
        for trace in log[:1700]
        if trace.finished
        for length in range(1, len(trace.events))
    ]
    risk, undesired = np.array(pairs).T
    for low, high in ((0, 0.1), (0.1, 0.4), (0.4, 0.6), (0.6, 1)):
        band = (low <= risk) & (risk < high)
        assert band.mean() > 0.05
        assert undesired[band].mean() == pytest.approx(risk[band].mean(), abs=0.04)


@pytest.mark.parametrize(
    "past",
    [
        ("Register", "Check documents", "Request documents", "Check credit", "Send offer"),
        ("Register", "Check documents", "Check credit", "Flag affordability", "Send offer"),
        ("Register", "Check documents", "Check credit", "Send offer", "Receive objection"),
    ],
)
def test_only_the_remedy_that_suits_the_concern_helps(past):
    (suited,) = (REMEDIES[step] for step in past if step in REMEDIES)
    before = true_risk(running(*past))
    assert true_risk(running(*past, suited)) < 0.15 < 0.5 < before
    for other in set(REMEDIES.values()) - {suited}:
        assert true_risk(running(*past, other)) >= before - 0.01


def test_escalating_helps_though_the_escalated_end_worse_and_a_survey_only_looks_helpful(log):
    def rate(step):
        finished = [trace.activities for trace in log if trace.finished]
        return np.mean([steps[-1] in UNDESIRED for steps in finished if step in (*steps, None)])

    troubled = running("Register", "Check documents", "Request documents", "Check credit")
    assert rate("Escalate") > rate(None) + 0.1
    assert true_gain(troubled, "Escalate") > 0.05
    assert rate("Send survey") < rate(None) - 0.05
    assert abs(true_gain(troubled, "Send survey")) < 0.01


def test_one_clerk_is_better_at_web_applications_alone():
    branch = running("Register", "Verify identity")
    web = branch._replace(attributes={**branch.attributes, "Channel": "web"})
    assert true_gain(web, "Check documents", "Clerk 1") > 0.1
    assert true_gain(web, "Check documents", "Clerk 2") < -0.05
    assert true_gain(branch, "Check documents", "Clerk 1") == pytest.approx(0)


def test_silence_raises_the_risk_and_a_call_mends_it():
    trace = running("Register", "Check documents", "Check credit", "Send offer")
    last = trace.events[-1].timestamp
    risks = [true_risk(trace._replace(as_of=last + days * DAY)) for days in (0, 1, 2, 5)]
    assert risks == sorted(risks)
    assert risks[0] < 0.15 < 0.5 < risks[-1]
    called = trace._replace(events=(*trace.events, Event("Call customer", last + 5 * DAY)))
    assert true_risk(called) < 0.15


def test_the_channel_sets_the_spread_of_processing_times(log):
    def spread(channel):
        firsts = [trace.events[0] for trace in log if trace.attributes["Channel"] == channel]
        return np.log([event.timestamp - event.start for event in firsts]).std()

    assert spread("broker") > 2 * spread("branch")


def test_customers_drift_to_the_web(log):
    web = np.array([trace.attributes["Channel"] == "web" for trace in log])
    assert web[-600:].mean() > web[:600].mean() + 0.05


def test_the_task_file_describes_the_written_log(tmp_path):
    task = read_task(write_demo(tmp_path, cases=50))
    rows = list(csv.DictReader(task.log.path.read_text().splitlines()))
    assert len(rows) == sum(len(trace.events) for trace in simulate(50))
    assert set(task.columns) <= rows[0].keys()
    assert set(task.actions.controllable) == set(POSSIBLE_AFTER)
    assert task.actions.rules.read_text().startswith("Init[Register]")


def test_the_template_task_file_is_valid():
    task = read_task(Path(__file__).parents[2] / "models" / "template.toml")
    assert task.outcome.activity == UNDESIRED
