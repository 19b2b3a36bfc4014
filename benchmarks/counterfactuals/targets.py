"""What the methods are meant to reach, beside what they did."""

from operator import ge, le
from statistics import fmean

from benchmarks.counterfactuals.published import CLOSEST, EDITS

BY_CHANCE = "sepsis_1"
"""No model is much above chance on this log."""
SIGNS = {ge: "≥", le: "≤"}


def targets(logs, results):
    """Rows of the measure, the bound, the figure and whether it holds, for the logs and methods that ran."""
    search, typical, descent = (
        {name: each.figures for name, each in results.get(method, {}).items() if each.figures.factuals}
        for method in ("search", "typical", "revised_plus")
    )
    searches = (
        (f"{method}: {measure}", *rest)
        for method, by_log in (("search", search), ("typical", typical))
        for measure, *rest in _search(by_log)
    )
    for measure, relation, bound, summary, values in (*_models(logs), *searches, *_descent(descent)):
        if values:
            figure = summary(values)
            yield (
                measure,
                f"{SIGNS[relation]} {bound}",
                figure,
                "yes" if relation(figure, bound) else "**no**",
            )


def _models(logs):
    found = [100 * log.found for log in logs if log.name != BY_CHANCE]
    within_rules = [100 * log.within_rules for log in logs]
    yield "Logs with any factual", ge, len(logs), sum, [bool(log.factuals) for log in logs]
    yield "Deviant cases found, %, worst log but Sepsis 1", ge, 50, min, found
    yield "Desired cases within the rules, %, worst log", ge, 88, min, within_rules


def _search(by_log):
    answered = {name: each for name, each in by_log.items() if each.coverage}
    every, results = by_log.values(), answered.values()
    shares = [100 * each.edits / CLOSEST.get(name, EDITS[name]) for name, each in answered.items()]
    agreed = [100 * each.judge_agrees for name, each in answered.items() if name != BY_CHANCE]
    yield "coverage, %, worst log", ge, 99, min, [100 * each.coverage for each in every]
    yield "flip again, %, worst log", ge, 100, min, [100 * each.flips_again for each in results]
    yield "no violation, %, worst log", ge, 100, min, [100 * each.no_violation for each in results]
    yield "edits, mean", le, 4.5, fmean, [each.edits for each in results]
    yield "edits, % of the paper's closest, worst log", le, 50, max, shares
    yield "judge agrees, %, mean but Sepsis 1", ge, 85, fmean, agreed
    yield "new unseen steps, mean", le, 1, fmean, [each.new_unseen_steps for each in results]
    yield "dense, %, mean", ge, 100, fmean, [100 * each.dense for each in results]
    yield "median ms, Sepsis 2", le, 10, max, [each.median_ms for each in _sepsis_2(by_log)]
    yield "95th percentile ms, worst log", le, 100, max, [each.p95_ms for each in every]


def _descent(by_log):
    sepsis_2 = _sepsis_2(by_log)
    shares = [100 * each.distances.dl / EDITS[name] for name, each in by_log.items() if each.coverage]
    yield "revised_plus: coverage, %, Sepsis 2", ge, 90, min, [100 * each.coverage for each in sepsis_2]
    yield "revised_plus: slowest ms, Sepsis 2", le, 2000, max, [each.slowest_ms for each in sepsis_2]
    yield "revised_plus: edits, % of Table 3's, worst log", le, 100, max, shares


def _sepsis_2(by_log):
    return [each for name, each in by_log.items() if name == "sepsis_2"]
