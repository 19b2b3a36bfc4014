"""The demo's process, where the true gain of every option can be computed."""

import sys
import time
from functools import cache, partial
from itertools import starmap
from statistics import median

import numpy as np

from app.demo.advised import after_choice, carried_on
from app.demo.files import write_demo
from app.demo.process import CHOSEN_STEP, CLERKS, DESIRED, POSSIBLE_AFTER, UNDESIRED, moves
from app.demo.simulator import simulate, state_of, true_gain, true_risk
from app.eventlog.as_json import trace_json
from app.eventlog.task import read_task
from benchmarks.recommendations import ours
from benchmarks.recommendations.peers import Peer
from benchmarks.servers import CACHE, serving
from benchmarks.tables import markdown

TEST_CASES, TEST_SEED, RUNS = 1000, 1000, 3
NOTHING = 0.005
"""A true gain of no more than this counts as none."""
WAIT = None, None
PEERS = ("S-learner", "T-learner", "X-learner")


def tables(seeds):
    cases = [case for case in simulate(TEST_CASES, TEST_SEED) if case.finished]
    moments = [case.prefix(length) for case in cases for length in range(1, len(case.events))]
    judge, rows = _judge([case.prefix(1) for case in cases], moments), []
    for seed in seeds:
        task = read_task(write_demo(CACHE / f"recommendations-log-{seed}", seed=seed))
        bundle = ours.trained(task, f"demo-{seed}")
        rows.append(
            [f"counterflow, seed {seed}", *judge(partial(_ours, bundle)), *_coverage(bundle, moments)]
        )
        print(rows[-1], file=sys.stderr)
    rows += ([f"{name}, seed {seed}", *judge(_peer(name, task, seed)), "", ""] for name in PEERS)
    header = ["", "Share, followed throughout", "Share, at each moment", "Does nothing or harm"]
    header += ["Intervals hold, all options", "Recommended"]
    yield markdown(header, rows)
    yield _speed(bundle, moments)


def _ours(bundle, traces):
    return [each.recommendation and _choice(each.recommendation) for each in ours.advice(bundle, traces)]


def _choice(step):
    return step.activity, step.resource


def _peer(learner, task, seed):
    """It chooses among the controllable steps alone."""
    logged = [trace for trace in simulate(seed=seed) if trace.finished]
    worths = [-(trace.activities[-1] in UNDESIRED) for trace in logged]
    peer = Peer(
        learner,
        task,
        logged,
        worths,
        lambda step: (step.activity, None) if step.activity in POSSIBLE_AFTER else WAIT,
    )
    # For a peer, waiting is the default and no advice.
    return lambda traces: [None if choice == WAIT else choice for choice in peer.choose(traces)]


def _gain(trace, choice):
    """Choosing a clerk gains only as often as the step comes next."""
    activity, resource = choice
    arises = sum(move.chance for move in moves(state_of(trace)) if not resource or move.activity == activity)
    return true_gain(trace, *choice) * arises


def _judge(starts, moments):
    """A function from a way to choose to its figures."""
    every = [WAIT, *((step, None) for step in POSSIBLE_AFTER), *((CHOSEN_STEP, clerk) for clerk in CLERKS)]
    alike = {state_of(trace): trace for trace in moments}
    best = {state: max(0, *(_gain(trace, choice) for choice in every)) for state, trace in alike.items()}
    at_each_moment = sum(best[state_of(trace)] for trace in moments)
    throughout = sum(true_risk(trace) - _least_risk(state_of(trace)) for trace in starts)

    def judge(choose):
        advised = [(trace, choice) for trace, choice in zip(moments, choose(moments), strict=True) if choice]
        idle = np.mean([true_gain(trace, *choice) <= NOTHING for trace, choice in advised])
        shares = (
            1 - _forgone(choose, starts) / throughout,
            sum(starmap(_gain, advised)) / at_each_moment,
        )
        return *(f"{share:.0%}" for share in shares), f"{idle:.1%}"

    return judge


def _forgone(choose, starts):
    """The risk that staff who take all advice leave unsaved: what each choice loses against the best one.

    Adding up the gains instead has the same mean, but varies by two points with the cases' luck.
    """
    losses = []

    def adviser(running):
        choices = choose(running)
        for state, choice in zip(map(state_of, running), choices, strict=True):
            losses.append(_least_risk_after(state, after_choice(moves(state), choice)) - _least_risk(state))
        return choices

    runs = [trace._replace(case_id=f"{trace.case_id}/{run}") for trace in starts for run in range(RUNS)]
    carried_on(runs, adviser)
    return sum(losses) / RUNS


@cache
def _least_risk(state):
    """Under the best of all policies."""
    usual = moves(state)
    steps = {move.activity for move in usual} & POSSIBLE_AFTER.keys()
    with_each_clerk = (after_choice(after_choice(usual, WAIT), (CHOSEN_STEP, clerk)) for clerk in CLERKS)
    with_each_step = (after_choice(usual, (step, None)) for step in steps)
    return min(_least_risk_after(state, allowed) for allowed in (*with_each_clerk, *with_each_step))


def _least_risk_after(state, allowed):
    after = [
        move.activity != DESIRED if move.ends_case else _least_risk(state.following(move)) for move in allowed
    ]
    return np.average(after, weights=[move.chance for move in allowed])


def _coverage(bundle, moments):
    rows = [
        (
            option.gain_low <= true_gain(trace, *_choice(option)) <= option.gain_high,
            option is advice.recommendation,
        )
        for trace, advice in zip(moments, ours.advice(bundle, moments), strict=True)
        for option in advice.options
    ]
    holds, recommended = np.array(rows).T
    return [f"{share.mean():.0%}" for share in (holds, holds[recommended])]


def _speed(bundle, moments):
    started = time.process_time()
    ours.advice(bundle, moments)
    rate = len(moments) / (time.process_time() - started)
    with serving(bundle.path.parent) as server:
        times = {
            route: median(
                server.client.post(route, json=trace_json(trace)).elapsed.total_seconds()
                for trace in moments[:1000]
            )
            for route in ("/predict", "/recommend")
        }
    rows = [[f"{route}, median", f"{seconds * 1000:.1f} ms"] for route, seconds in times.items()]
    return markdown(
        ["Speed", ""], [*rows, ["In a batch, with the prediction", f"{rate:,.0f} cases a second"]]
    )
