"""How good a bundle's counterfactuals are on labelled cases: the paper's Table 3, and what it leaves out."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.ensemble import HistGradientBoostingClassifier

from app.arrays import Bools, Ints
from app.counterfactuals import metrics
from app.counterfactuals.alignment import Ids, align
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.counterfactuals.search.appraisal import LOWEST_DENSITY
from app.eventlog.case import Case
from app.eventlog.trace import Event, Trace
from app.training.progress import Progress, silent

MOST_FACTUALS = 100
NEIGHBOURS = 5
Judge = Callable[[Ints], Bools]
"""From activity counts to whether it, too, expects the desired outcome."""


class Attempt(NamedTuple):
    factual: Trace
    results: Sequence[Trace]
    """The first is the one that a user sees first."""
    seconds: float


class Figures(NamedTuple):
    """Means over the factuals that got a result; None where none did."""

    factuals: int
    coverage: float | None
    median_ms: float | None
    p95_ms: float | None
    # Over all of a factual's results, as in the paper.
    results: float | None
    flips_again: float | None
    no_violation: float | None
    y_nn: float | None
    diversity: float | None
    distances: metrics.Distances | None
    # Of its first result.
    edits: float | None
    judge_agrees: float | None
    unseen_steps: float | None
    dense: float | None
    give_away_edits: float | None
    only_give_aways: float | None


def assess_counterfactuals(
    explainer: Explainer, cases: Sequence[Case], progress: Progress = silent
) -> Figures:
    """With the default settings, and a judge that learns from the bundle's variants."""
    chosen, attempts = spread(factuals(explainer, cases), MOST_FACTUALS), []
    for done, trace in enumerate(chosen, start=1):
        began = time.perf_counter()
        found = explainer.explain(trace, Options()).counterfactuals
        seconds = time.perf_counter() - began
        attempts.append(Attempt(trace, [trace._replace(events=each.events) for each in found], seconds))
        progress("Explaining", done / len(chosen))
    experience = explainer.experience
    trees = HistGradientBoostingClassifier(min_samples_leaf=5, early_stopping=False, random_state=0)
    trees.fit(activity_counts(experience.variants, len(experience.lean)), experience.desired)
    return figures(explainer, attempts, trees.predict)


def factuals(explainer: Explainer, cases: Sequence[Case]) -> list[Trace]:
    """The undesired cases that the model predicts undesired, up to their outcome."""
    traces = [explainer.task.outcome.before(case.trace) for case in cases if case.undesired]
    traces = [trace for trace in traces if trace.finished and trace.events]
    answers = explainer.predictor.predict(traces)
    return [trace for trace, answer in zip(traces, answers, strict=True) if answer.predicted == "undesired"]


def spread(traces: Sequence[Trace], most: int) -> list[Trace]:
    return [traces[index] for index in np.linspace(0, len(traces) - 1, min(most, len(traces)), dtype=int)]


def activity_counts(variants: Sequence[Ids], activities: int) -> Ints:
    return np.array([np.bincount(ids, minlength=activities)[:activities] for ids in variants])


def ids_of(explainer: Explainer, trace: Trace) -> Ids:
    encoding = explainer.predictor.encoding
    return tuple(encoding.activity_ids.get(each, encoding.unknown_activity) for each in trace.activities)


def figures(explainer: Explainer, attempts: Sequence[Attempt], judge: Judge) -> Figures:
    milliseconds = [1000 * attempt.seconds for attempt in attempts]
    median, p95 = np.percentile(milliseconds, [50, 95]).tolist() if attempts else (None, None)
    answered = [attempt for attempt in attempts if attempt.results]
    basics = len(attempts), len(answered) / len(attempts) if attempts else None, median, p95
    if not answered:
        return Figures._make([*basics, *[None] * (len(Figures._fields) - len(basics))])
    return Figures(*basics, *_of_all(explainer, answered), *_of_the_first(explainer, answered, judge))


def _of_all(
    explainer: Explainer, attempts: Sequence[Attempt]
) -> tuple[float, float, float, float, float, metrics.Distances]:
    experience, predictor = explainer.experience, explainer.predictor
    names = (*predictor.encoding.activities, "")
    traces = (trace for attempt in attempts for trace in (attempt.factual, *attempt.results))
    width = 1 + max(*map(len, experience.variants), *(len(trace.events) for trace in traces))

    def desired(traces: Iterable[Trace]) -> float:
        return fmean(answer.predicted == "desired" for answer in predictor.predict(list(traces)))

    def measures(attempt: Attempt) -> list[float]:
        factual, *rows = (
            metrics.as_in_the_paper(ids_of(explainer, trace), len(names), width)
            for trace in (attempt.factual, *attempt.results)
        )
        near = (
            ids for each in attempt.results for ids in experience.nearest(ids_of(explainer, each), NEIGHBOURS)
        )
        return [
            len(rows),
            desired(attempt.results),
            fmean(
                not explainer.rules.check(each.activities, each.finished).violated for each in attempt.results
            ),
            desired(Trace(tuple(Event(names[each]) for each in ids), finished=True) for ids in near),
            metrics.diversity(rows),
            *np.mean([metrics.distances(factual, row) for row in rows], axis=0),
        ]

    results, flips, no_violation, y_nn, diversity, *rest = np.mean(
        list(map(measures, attempts)), axis=0
    ).tolist()
    return results, flips, no_violation, y_nn, diversity, metrics.Distances(*rest)


def _of_the_first(
    explainer: Explainer, attempts: Sequence[Attempt], judge: Judge
) -> tuple[float, float, float, float, float, float]:
    experience, give_aways = explainer.experience, set(explainer.experience.give_aways)
    firsts = [ids_of(explainer, attempt.results[0]) for attempt in attempts]

    def give_away_share(before: Ids, after: Ids) -> float:
        touched = [
            {each.activity, before[each.at] if each.op == "replace" else -1} for each in align(before, after)
        ]
        return fmean([bool(each & give_aways) for each in touched] or [0])

    shares = [
        give_away_share(ids_of(explainer, each.factual), ids)
        for each, ids in zip(attempts, firsts, strict=True)
    ]
    return (
        fmean(Levenshtein.distance(each.factual.activities, each.results[0].activities) for each in attempts),
        fmean(judge(activity_counts(firsts, len(experience.lean)))),
        fmean(experience.unseen(firsts, finished=True)[0].sum(axis=1)),
        fmean(explainer.manifold.density_percentile(firsts) >= LOWEST_DENSITY),
        fmean(shares),
        fmean(share == 1 for share in shares),
    )
