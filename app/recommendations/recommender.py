"""Running cases in, advice out. The routes, the worklist and `score` all call this."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import orjson

from app.arrays import Bools, Floats
from app.bundle.parts import Part, Parts
from app.declare.stored import RULES_FILE, STORED_RULES
from app.eventlog.actions import Worth
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.networks.encoding import Encoding
from app.networks.inputs import Moments
from app.networks.steps import tabulate
from app.prediction.answer import Answer
from app.prediction.calibration import DEFAULT_COVERAGE
from app.recommendations import reasons, sentences
from app.recommendations.choice import NONE, Gains, choose, without_lucky_waits
from app.recommendations.estimates import DESCRIPTION, Estimates, Estimator
from app.recommendations.features import describe
from app.recommendations.menu import WAIT
from app.recommendations.permitted import Permissions
from app.recommendations.results import Advice, NextStep, Option

MOST_NEXT, LEAST_NEXT = 5, 0.01
DECIMALS = 6
MOST_CHANGE = 0.95
"""Of the way to a certain outcome, which no log can promise."""


def advise(
    parts: Parts, traces: Sequence[Trace], answers: Sequence[Answer], coverage: float = DEFAULT_COVERAGE
) -> list[Advice]:
    """For each trace, given the predictor's answer to it. Any bundle will do, however old."""
    found = advise_regardless(parts, traces, answers, coverage)
    return [shown(parts.task, trace, advice) for trace, advice in zip(traces, found, strict=True)]


def shown(task: Task, trace: Trace, advice: Advice) -> Advice:
    if task.in_control_group(trace.case_id):
        return Advice(none_because=reasons.CONTROL_GROUP, next=advice.next)
    return advice


def advise_regardless(
    parts: Parts, traces: Sequence[Trace], answers: Sequence[Answer], coverage: float = DEFAULT_COVERAGE
) -> list[Advice]:
    """Of the control group too, so only to rank cases by."""
    if (recommender := parts.find(Recommender)) is None:
        return [Advice(none_because=reasons.OUTDATED)] * len(traces)
    log = parts.task.log
    marked = [trace._replace(finished=True) if log.has_finishing_step(trace) else trace for trace in traces]
    return recommender.advise(marked, answers, coverage)


class Recommender(Part):
    def __init__(self, parts: Parts) -> None:
        self._encoding = Encoding(**orjson.loads(parts.files["encoding.json"]), outcome=parts.task.outcome)
        self._estimator = Estimator(parts.files)
        self.menu = menu = self._estimator.menu
        self._worth = parts.task.value
        self._priced = self._worth != Worth() or bool(menu.costs)
        rules = STORED_RULES.validate_json(parts.files[RULES_FILE])
        self._permissions = Permissions(rules, parts.task.log.resource, self._encoding, menu)
        self._events = [menu.event(option) for option in menu.options]
        self._names = list(
            map(sentences.name_of, self._events, map(menu.is_conditional, menu.options), strict=True)
        )

    @classmethod
    def load(cls, parts: Parts) -> Self | None:
        return cls(parts) if DESCRIPTION in parts.files else None

    def advise(self, traces: Sequence[Trace], answers: Sequence[Answer], coverage: float) -> list[Advice]:
        beyond = list(map(reasons.beyond_advice, traces, answers, strict=True))
        advice = [Advice(none_because=reason) for reason in beyond]
        # A settled case that still runs has a next step too.
        running = [index for index, trace in enumerate(traces) if trace.events and not trace.finished]
        if not running:
            return advice
        encoding = self._encoding
        table = tabulate(encoding, [traces[index] for index in running])
        for batch in table.batches():
            indices = [running[index] for index in batch.tolist()]
            members = [traces[index] for index in indices]
            silence = np.array([trace.silence * encoding.timed for trace in members])
            moments = Moments(np.arange(len(batch)), table.length[batch], silence, np.zeros(len(batch), bool))
            described = describe(
                encoding, self.menu.controllable, table.padded(batch), table.started_at[batch], moments
            )
            chances = self._estimator.step_chances(described)
            estimates = self._estimator.estimate(described, chances)
            found = self._weigh(members, [answers[index] for index in indices], estimates, coverage)
            for index, own, following in zip(indices, found, self._next_steps(chances), strict=True):
                advice[index] = (advice[index] if beyond[index] else own)._replace(next=following)
        return advice

    def _weigh(
        self, traces: Sequence[Trace], answers: Sequence[Answer], estimates: Estimates, coverage: float
    ) -> Iterator[Advice]:
        if not self.menu.options:
            yield from [Advice(none_because=reasons.NO_ACTIONS)] * len(traces)
            return
        risk = np.array([answer.probability for answer in answers])
        stake, bar, change = self._worth.stake, self._estimator.bar, _within_bounds(risk, estimates.risk)
        gains = Gains.of(estimates.money - stake * change, estimates.cost, coverage)
        low, high = _interval(gains, estimates, answers, stake, coverage)
        believed = without_lucky_waits(self.menu, estimates.possible, estimates.risk.mean(axis=0))
        possible = self._permissions.among(traces, believed)
        ahead = Gains.of(estimates.money - stake * estimates.risk + estimates.later, estimates.cost, coverage)
        clears = bar.cleared_by(gains) & (low > 0)
        chosen = choose(self.menu, gains, ahead, possible, clears, bar).tolist()
        figures = [gains.mean, low, high, risk[:, None] + change.mean(axis=0)]
        rows = np.stack(figures, axis=2).round(DECIMALS).tolist()
        for at, (before, evidence) in enumerate(zip(risk.tolist(), estimates.evidence.tolist(), strict=True)):
            options = {
                index: self._option(index, rows[at][index], evidence[index], before, clears[at, index])
                for index in possible[at].nonzero()[0].tolist()
            }
            yield self._advice(options, chosen[at], clears[at], before)

    def _option(self, index: int, figures: list[float], evidence: int, risk: float, clears: bool) -> Option:
        event, (gain, low, high, after) = self._events[index], figures
        step = event.activity or None, event.resource, event.attributes
        option = Option("do" if event.activity else "wait", *step, gain, low, high, after, evidence, "")
        subject, least = self._names[index][1], self._estimator.bar.least
        summary = sentences.describing(subject, option, risk, self._priced, least, clears)
        return option._replace(summary=summary)

    def _advice(self, options: dict[int, Option], chosen: int, clears: Bools, risk: float) -> Advice:
        ranked = sorted(options, key=lambda index: (-options[index].gain, index != chosen))
        if chosen == NONE:
            listed = tuple(options[index] for index in ranked)
            return Advice(listed, None, reasons.none_chosen(listed, self._estimator.bar.least))
        best = options[chosen]
        helpful = [index for index in ranked if clears[index]]
        if self.menu.options[chosen] == WAIT and helpful[:1] != [chosen]:
            summary = sentences.putting_off(self._names[helpful[0]][1] if helpful else None)
        else:
            summary = sentences.recommending(self._names[chosen][0], best, risk, self._priced)
        options[chosen] = best._replace(summary=summary)
        return Advice(tuple(options[index] for index in ranked), options[chosen])

    def _next_steps(self, chances: Floats) -> Iterator[tuple[NextStep, ...]]:
        by_activity = (chances @ self.menu.activity_of_step).round(4)
        likeliest = np.argsort(-by_activity, axis=1, kind="stable")[:, :MOST_NEXT]
        for ids, own in zip(likeliest.tolist(), by_activity.tolist(), strict=True):
            yield tuple(
                NextStep(self.menu.activities[each], own[each]) for each in ids if own[each] >= LEAST_NEXT
            )


def _within_bounds(risk: Floats, change: Floats) -> Floats:
    """No option takes away more risk than the case has. All resamples shrink alike, so no doubt is lost."""
    mean = change.mean(axis=0)
    room = MOST_CHANGE * np.where(mean < 0, risk[:, None], 1 - risk[:, None])
    return np.asarray(change * np.minimum(1, room / np.maximum(abs(mean), 1e-9)))


def _interval(
    gains: Gains, estimates: Estimates, answers: Sequence[Answer], stake: float, coverage: float
) -> tuple[Floats, Floats]:
    """The risk that bounds a gain is itself in doubt, so the interval may reach its credible bounds."""
    least, most = np.array([(each.probability_low, each.probability_high) for each in answers]).T[..., None]
    money = Gains.of(estimates.money, estimates.cost, coverage)
    unbounded = Gains.of(estimates.money - stake * estimates.risk, estimates.cost, coverage)
    return (
        np.maximum(np.minimum(gains.low, unbounded.low), money.low - stake * (1 - least)),
        np.minimum(np.maximum(gains.high, unbounded.high), money.high + stake * most),
    )
