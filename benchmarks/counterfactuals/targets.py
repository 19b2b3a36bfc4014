"""What the methods are meant to reach, beside what they did."""

from statistics import fmean

from benchmarks.counterfactuals.published import CLOSEST, EDITS

BY_CHANCE = "sepsis_1"
"""No model is much above chance on this log."""


def targets(logs, results):
    """Rows of the measure, the bound, the figure and whether it holds, for the logs that were run."""
    for measure, relation, bound, summary, values in _targets(logs, results):
        if values := [value for value in values if value is not None]:
            figure = float(summary(values))
            met = figure >= bound if relation == "at least" else figure <= bound
            yield measure, f"{relation} {bound}", figure, "yes" if met else "**no**"


def _targets(logs, results):
    def of(method, field, scale=1, only=lambda name: True):
        figures = {name: getattr(each.figures, field) for name, each in results.get(method, {}).items()}
        return {name: scale * value for name, value in figures.items() if only(name) and value is not None}

    def search(field, scale=1, only=lambda name: True):
        return of("search", field, scale, only).values()

    learnable, sepsis_2 = BY_CHANCE.__ne__, "sepsis_2".__eq__
    found = [100 * log.found for log in logs if learnable(log.name)]
    yield "Deviant cases found, %, worst log but Sepsis 1", "at least", 50, min, found
    yield (
        "Desired cases within the rules, %, worst log",
        "at least",
        88,
        min,
        [100 * log.within_rules for log in logs],
    )

    shares = [100 * edits / CLOSEST.get(name, EDITS[name]) for name, edits in of("search", "edits").items()]
    yield "search: coverage, %, worst log", "at least", 99, min, search("coverage", 100)
    yield "search: flip again, %, worst log", "at least", 100, min, search("flips_again", 100)
    yield "search: no violation, %, worst log", "at least", 100, min, search("no_violation", 100)
    yield "search: edits, mean", "at most", 4.5, fmean, search("edits")
    yield "search: edits, % of the paper's closest, worst log", "at most", 50, max, shares
    yield (
        "search: judge agrees, %, mean but Sepsis 1",
        "at least",
        85,
        fmean,
        search("judge_agrees", 100, learnable),
    )
    yield "search: unseen steps, mean", "at most", 1, fmean, search("unseen_steps")
    yield "search: median ms, Sepsis 2", "at most", 16, max, search("median_ms", only=sepsis_2)
    yield "search: 95th percentile ms, worst log", "at most", 300, max, search("p95_ms")

    distances = {name: each.figures.distances for name, each in results.get("revised_plus", {}).items()}
    shares = [100 * each.dl / EDITS[name] for name, each in distances.items() if each]
    coverage, slowest = (
        of("revised_plus", *each, sepsis_2).values() for each in (("coverage", 100), ("slowest_ms", 1))
    )
    yield "revised_plus: coverage, %, Sepsis 2", "at least", 90, min, coverage
    yield "revised_plus: slowest ms, Sepsis 2", "at most", 2000, max, slowest
    yield "revised_plus: edits, % of Table 3's, worst log", "at most", 100, max, shares
