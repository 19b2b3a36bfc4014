"""Fits what /explain needs beside the predictor: the rules, the log's statistics and the VAE."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from app.arrays import Files
from app.counterfactuals.explainer import STATISTICS_FILE
from app.counterfactuals.fit.vae import fit_vae
from app.counterfactuals.log_statistics import EDGE, LogStatistics
from app.counterfactuals.variant import Variant
from app.counterfactuals.variations import Variations
from app.declare.decl import read_decl
from app.declare.mining import mine_rules
from app.declare.rule import Rule
from app.declare.stored import RULES_FILE, STORED_RULES
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.prediction.predictor import Predictor
from app.progress import Progress, silent

MOST_VARIANT_EVENTS = 200_000
GIVE_AWAY_RATIO = 0.1
"""A give-away's cases hold at most this share of the other class that chance would put there."""
GIVE_AWAY_EVIDENCE = 3
USUAL_SAMPLE = 200

Tally = Counter[tuple[Variant, bool, bool]]
"""Cases by variant, by whether they are finished, and by whether they are undesired."""


def fit_explainer(
    task: Task, cases: Sequence[Case], predictor: Predictor, progress: Progress = silent
) -> tuple[Files, dict[str, Any]]:
    activities = predictor.encoding.activities
    progress("Mining rules", 0)
    logged = {event.activity for case in cases for event in case.trace.events}
    own = read_decl(task.actions.rules, logged) if task.actions.rules else []
    mined = mine_rules(cases)
    given = {rule.text for rule in own}
    rules = own + [rule for rule in mined if rule.text not in given]
    statistics = fit_statistics(task, cases, predictor)
    progress("Mining rules", 1)

    finished = [task.outcome.before(case.trace).activities for case in cases if case.trace.finished]
    # The VAE learns the paper's rules alone: those about the steps that every finished case takes.
    mandatory = logged.intersection(*(case.trace.activities for case in cases if case.trace.finished))
    process_rules = [
        rule for rule in mined if rule.source == "process" and mandatory.issuperset(rule.activities)
    ]
    vae_files, vae_quality = fit_vae(finished, activities, process_rules, progress)
    files = {
        RULES_FILE: STORED_RULES.dump_json(rules),
        STATISTICS_FILE: statistics.model_dump_json(by_alias=True).encode(),
    }
    quality = {
        "rules": dict(Counter(rule.source for rule in rules)),
        "give_aways": [activities[each] for each in statistics.give_aways],
        "vae": vae_quality,
        "notes": _notes(own, logged),
    }
    return {**files, **vae_files}, quality


def fit_statistics(task: Task, cases: Sequence[Case], predictor: Predictor) -> LogStatistics:
    index = predictor.encoding.activity_ids
    tally: Tally = Counter()
    for case in cases:
        variant = predictor.encoding.ids_of(task.outcome.before(case.trace).activities)
        tally[variant, case.trace.finished, case.undesired] += 1

    follows: Counter[tuple[int, int]] = Counter()
    holders, classes = np.zeros((2, len(index) + 1)), np.zeros((2, 1))
    for (variant, finished, undesired), count in tally.items():
        follows.update(
            dict.fromkeys(pairwise((EDGE, *variant, EDGE) if finished else (EDGE, *variant)), count)
        )
        if finished:
            holders[int(undesired), list(set(variant))] += count
            classes[int(undesired)] += count
    holders = holders[:, :-1]
    by_chance = holders.sum(axis=0) * classes / max(classes.sum(), 1)
    decisive = (by_chance >= GIVE_AWAY_EVIDENCE) & (holders <= GIVE_AWAY_RATIO * by_chance)
    surplus = np.log((holders + 1) / (by_chance + 1))

    desired = [case.trace for case in cases if case.trace.finished and not case.undesired]
    sample = desired[:: 1 + len(desired) // USUAL_SAMPLE]
    halfway = [trace.prefix(1 + len(trace.events) // 2) for trace in sample]
    running, ended = _usual(predictor, halfway), _usual(predictor, sample)

    variants = _frequent_variants(tally)
    return LogStatistics(
        variants=tuple(variants),
        desired=tuple(tally[variant, True, False] > tally[variant, True, True] for variant in variants),
        follows=tuple((*pair, count) for pair, count in follows.items() if len(index) not in pair),
        log_odds=tuple((surplus[1] - surplus[0]).round(3).tolist()),
        give_aways=tuple(np.flatnonzero(decisive.any(axis=0)).tolist()),
        usual_risk=(running[0], ended[0]),
        usual_highest_risk=(running[1], ended[1]),
    )


def _usual(predictor: Predictor, traces: Sequence[Trace]) -> tuple[float, float]:
    """The lower quartile of the committee's risk, and the upper one of its most doubtful member's."""
    risks = [Variations(predictor, trace).risk(np.arange(len(trace.events))[None]) for trace in traces]
    return (
        float(np.quantile([each.probability[0] for each in risks] or [0], 0.25)),
        float(np.quantile([float(each.members.max()) for each in risks] or [0.0], 0.75)),
    )


def _frequent_variants(tally: Tally) -> list[Variant]:
    variants = list(
        dict.fromkeys(variant for (variant, finished, _), _ in tally.most_common() if finished and variant)
    )
    totals = accumulate(map(len, variants))
    return [variant for variant, total in zip(variants, totals, strict=True) if total <= MOST_VARIANT_EVENTS]


def _notes(own: Sequence[Rule], logged: set[str]) -> list[str]:
    """A misspelt activity would otherwise make a rule do nothing, unnoticed."""
    absent = sorted({activity for rule in own for activity in rule.activities} - logged)
    return [f"actions.rules names {name!r}, which no training case holds." for name in absent]
