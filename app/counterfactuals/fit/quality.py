"""How good a bundle's counterfactuals are on labelled cases: the paper's Table 3, and what it leaves out."""

import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.ensemble import HistGradientBoostingClassifier

from app.arrays import Bools, Ints
from app.counterfactuals import metrics
from app.counterfactuals.alignment import align
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.counterfactuals.log_statistics import unseen_transitions
from app.counterfactuals.search.costs import FINISHED
from app.counterfactuals.variant import Variant
from app.eventlog.case import Case
from app.eventlog.trace import Event, Trace
from app.progress import Progress, silent

MOST_FACTUALS = 100
NEIGHBOURS = 5
Judge = Callable[[Ints], Bools]
"""From activity counts to whether it, too, expects the desired outcome."""


class Attempt(NamedTuple):
    factual: Trace
    results: Sequence[Trace]
    """The first is the one that a user sees first."""
    seconds: float


class CounterfactualQuality(NamedTuple):
    """Means over the factuals that got a result; None where none did."""

    factuals: int
    coverage: float | None = None
    median_ms: float | None = None
    p95_ms: float | None = None
    slowest_ms: float | None = None
    # Over all of a factual's results, as in the paper.
    results: float | None = None
    flips_again: float | None = None
    no_violation: float | None = None
    y_nn: float | None = None
    """The share of a result's nearest training variants that the model predicts desired."""
    diversity: float | None = None
    """The mean EMD between two results of one factual."""
    distances: metrics.Distances | None = None
    # Of its first result.
    edits: float | None = None
    judge_agrees: float | None = None
    unseen_steps_before: float | None = None
    unseen_steps: float | None = None
    new_unseen_steps: float | None = None
    dense_before: float | None = None
    dense: float | None = None
    give_away_edits: float | None = None
    only_give_aways: float | None = None


def assess_counterfactuals(
    explainer: Explainer, cases: Sequence[Case], progress: Progress = silent
) -> CounterfactualQuality:
    """With the default settings, and a judge that learns from the bundle's variants."""
    chosen, attempts = spread(factuals(explainer, cases), MOST_FACTUALS), []
    for done, trace in enumerate(chosen, start=1):
        attempts.append(attempt(explainer, trace, Options()))
        progress("Explaining", done / len(chosen))
    statistics = explainer.statistics
    # The judge sees cases as far as results show them, or it would only look for the ending.
    variants = [ids_of(explainer, _as_edited(explainer, variant)) for variant in statistics.variants]
    trees = HistGradientBoostingClassifier(min_samples_leaf=5, early_stopping=False, random_state=0)
    trees.fit(activity_counts(variants, len(statistics.log_odds)), statistics.desired)
    return figures(explainer, attempts, trees.predict)


def attempt(explainer: Explainer, trace: Trace, options: Options) -> Attempt:
    began = time.perf_counter()
    found = explainer.explain(trace, options).counterfactuals
    seconds, factual = time.perf_counter() - began, explainer.before_ending(trace)
    return Attempt(factual, [factual._replace(events=each.events) for each in found], seconds)


def factuals(explainer: Explainer, cases: Sequence[Case]) -> list[Trace]:
    """The finished, undesired cases that the model predicts undesired before their ending."""
    traces = [case.trace for case in cases if case.undesired and case.trace.finished]
    answers = explainer.predictor.predict([explainer.before_ending(trace) for trace in traces])
    return [
        trace
        for trace, answer in zip(traces, answers, strict=True)
        if answer.events_used and answer.predicted == "undesired"
    ]


def spread(traces: Sequence[Trace], most: int) -> list[Trace]:
    return [traces[index] for index in np.linspace(0, len(traces) - 1, min(most, len(traces)), dtype=int)]


def activity_counts(variants: Sequence[Variant], activities: int) -> Ints:
    return np.array(
        [np.bincount(np.array(variant, int), minlength=activities)[:activities] for variant in variants]
    )


def ids_of(explainer: Explainer, trace: Trace) -> Variant:
    return explainer.predictor.encoding.ids_of(trace.activities)


def _as_edited(explainer: Explainer, variant: Variant) -> Trace:
    """A training variant, as far as counterfactuals would edit it."""
    names = (*explainer.predictor.encoding.activities, "")
    return explainer.before_ending(Trace(tuple(Event(names[each]) for each in variant), finished=True))


def figures(explainer: Explainer, attempts: Sequence[Attempt], judge: Judge) -> CounterfactualQuality:
    if not attempts:
        return CounterfactualQuality(0)
    answered = [each for each in attempts if each.results]
    median, p95, slowest = np.percentile([1000 * each.seconds for each in attempts], [50, 95, 100]).tolist()
    basics = CounterfactualQuality(len(attempts), len(answered) / len(attempts), median, p95, slowest)
    if not answered:
        return basics
    traces = (trace for each in answered for trace in (each.factual, *each.results))
    width = 1 + max(*map(len, explainer.statistics.variants), *(len(trace.events) for trace in traces))
    rows = [_of_all(explainer, each, width) | _of_the_first(explainer, each, judge) for each in answered]
    means: dict[str, Any] = {name: np.mean([row[name] for row in rows], axis=0).tolist() for name in rows[0]}
    means["distances"] = metrics.Distances(*means["distances"])
    return basics._replace(**means)


def _of_all(explainer: Explainer, attempt: Attempt, width: int) -> dict[str, Any]:
    activities = len(explainer.predictor.encoding.activities) + 1
    variants = [ids_of(explainer, trace) for trace in attempt.results]
    factual, *rows = (
        metrics.as_in_the_paper(variant, activities, width)
        for variant in (ids_of(explainer, attempt.factual), *variants)
    )
    near = [variant for each in variants for variant in explainer.statistics.nearest(each, NEIGHBOURS)]
    reports = [explainer.rules.report(each) for each in attempt.results]

    def desired(traces: Sequence[Trace]) -> float:
        return fmean(answer.predicted == "desired" for answer in explainer.predictor.predict(traces))

    return {
        "results": len(rows),
        "flips_again": desired(attempt.results),
        "no_violation": fmean(not report.violated for report in reports),
        "y_nn": desired([_as_edited(explainer, variant) for variant in near]),
        "diversity": metrics.diversity(rows),
        "distances": np.mean([metrics.distances(factual, row) for row in rows], axis=0),
    }


def _of_the_first(explainer: Explainer, attempt: Attempt, judge: Judge) -> dict[str, Any]:
    statistics, factual, first = explainer.statistics, attempt.factual, attempt.results[0]
    before, after = ids_of(explainer, factual), ids_of(explainer, first)
    edits = align(factual.activities, first.activities)
    give_away_share = fmean([not edit.activities.isdisjoint(explainer.give_aways) for edit in edits] or [0])
    with_edges = statistics.with_edges([before, after], factual.finished)
    unseen = unseen_transitions(statistics.rarity, with_edges)
    dense = (
        explainer.manifold.density_percentile([before, after], factual.finished) >= FINISHED.lowest_density
    )
    return {
        "edits": Levenshtein.distance(factual.activities, first.activities),
        "judge_agrees": judge(activity_counts([after], len(statistics.log_odds)))[0],
        "unseen_steps_before": unseen[0],
        "unseen_steps": unseen[1],
        "new_unseen_steps": unseen_transitions(statistics.rarity_given(before, factual.finished), with_edges)[
            1
        ],
        "dense_before": dense[0],
        "dense": dense[1],
        "give_away_edits": give_away_share,
        "only_give_aways": give_away_share == 1,
    }
