"""Three decisions from SimBank. Each test case holds the profit of every choice at every moment."""

import gzip
import json
from datetime import datetime

from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.eventlog.trace import Event, Trace, as_text
from benchmarks.logs import data_folder
from benchmarks.recommendations import ours
from benchmarks.recommendations.peers import LEARNERS, Peer
from benchmarks.tables import markdown

DECISIONS = ("procedure", "rate", "headquarters")
WAIT = "wait"


def table():
    columns = list(map(_measure, DECISIONS))
    rows = ([name, *(f"{column[name]:+.1%}" for column in columns)] for name in columns[0])
    return markdown(["Profit over the bank's policy", *DECISIONS], rows)


def _measure(decision):
    folder = data_folder() / "bank" / decision
    task = read_task(folder / "task.toml")
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        cases = [json.loads(line)["moments"] for line in lines]
    traces = [Trace(tuple(map(_event, moment["events"]))) for case in cases for moment in case]

    def choice_at(step):
        """Of an event or an option, as the truth spells it."""
        if column := task.actions.choose.get(step.activity):
            return as_text(step.attributes[column])
        if task.actions.controllable:
            return step.activity if step.activity in task.actions.controllable else WAIT
        return None

    advice = ours.advice(ours.trained(task, decision), traces)
    chosen = {"counterflow": [each.recommendation and choice_at(each.recommendation) for each in advice]}
    logged = list(read_log(task.log, task.columns).traces())
    worths = list(map(task.value.recorded, logged))
    for learner in LEARNERS:
        chosen[learner] = Peer(learner, task, logged, worths, choice_at).choose(traces)
    usual = _profit(cases, [None] * len(traces))
    return {name: _profit(cases, choices) / usual - 1 for name, choices in chosen.items()}


def _event(given):
    moment = datetime.fromisoformat(given["timestamp"]).timestamp()
    return Event(given["activity"], moment, attributes=given["attributes"])


def _profit(cases, choices):
    """A case takes the choice at each moment, or the bank's where there is none, until one ends it."""
    total, remaining = 0, iter(choices)
    for case in cases:
        profits = [
            moment["profit"].get(next(remaining), moment["profit"][moment["usual"]]) for moment in case
        ]
        total += next(profit for profit in profits if profit is not None)
    return total
