"""A process whose base rate has moved, made of a task's test cases, with feedback as late as in the log."""

from typing import NamedTuple

import numpy as np

from app.labels.prefixes import open_prefixes, thinned
from app.prediction.fit.claims import model_claims
from benchmarks.prediction.replay import replay
from benchmarks.prediction.sets import Sets, least_abstentions
from benchmarks.tables import markdown

ODDS = {"tripled": 3, "a third": 1 / 3}
FEWEST_CASES, MOST_CASES = 800, 3000
HORIZONS = 5
"""Starts are spread over so many long cases' durations, since few test periods outlast even one."""


class Drift(NamedTuple):
    cases: int
    sets: Sets
    least: float
    rate: float
    risk: float
    unfed_risk: float
    """These three are of the answers given once enough cases had settled."""


def shifted(cases, odds):
    """Cases of one outcome are dropped at random. The rest keep their order, and so the log's own drift."""
    chance = np.array([odds if case.undesired else 1 for case in cases]) / max(odds, 1)
    kept = np.flatnonzero(np.random.default_rng(0).random(len(cases)) < chance)
    return thinned([cases[index] for index in kept], MOST_CASES)


def measure(predictor, test):
    return {name: _measure(predictor, shifted(test, odds)) for name, odds in ODDS.items()}


def _measure(predictor, cases):
    prefixes = open_prefixes(predictor.task.outcome, cases)
    undesired = np.array([prefix.undesired for prefix in prefixes])
    starts = np.linspace(0, HORIZONS * predictor.encoding.horizon, len(cases)) + cases[0].started_at
    answers, corrected = replay(predictor, cases, prefixes, starts - [case.started_at for case in cases])
    claims, unfed = model_claims(answers), predictor.probabilities([prefix.trace for prefix in prefixes])
    sets = Sets.of(claims.may_be_undesired, claims.may_be_desired, undesired)
    means = (
        each[corrected].mean() if corrected.any() else np.nan
        for each in (undesired, claims.probability, unfed)
    )
    return Drift(len(cases), sets, least_abstentions(answers, prefixes)[0], *means)


def table(results):
    header = (
        "Task",
        "Odds",
        "Cases",
        "Abstains (covers)",
        "Least",
        "True rate",
        "Mean risk",
        "Without feedback",
    )
    rows = [
        (task, odds, f"{each.cases:,}", each.sets, f"{each.least:.1%}", *(f"{mean:.3f}" for mean in each[3:]))
        for task, by_odds in results.items()
        for odds, each in by_odds.items()
    ]
    return f"Under a shifted base rate:\n\n{markdown(header, rows)}"
