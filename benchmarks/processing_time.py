"""Processing-time intervals and their SHAP values, beside quantile-forest and shap.

The earliest 80% of cases train and the rest test. The peers get the very same features.
"""

import time
from statistics import median

import numpy as np
import shap
from quantile_forest import RandomForestQuantileRegressor

from app.labels.split import split_by_time
from app.processing_time.columns import encode
from app.processing_time.facts import BUILT_IN, NEEDS_PAST_TIMES, NEEDS_START, RESOURCE
from app.processing_time.fit.fitter import fit_processing_time
from app.processing_time.fit.quality import activity_band, conformal_band, measures
from app.processing_time.fit.steps import TimedSteps
from app.processing_time.forest_intervals import Band
from app.processing_time.model import ProcessingTime
from benchmarks import administration
from benchmarks.logs import labelled_task
from benchmarks.tables import markdown

COVERAGE, LEVELS = 0.9, [0.05, 0.5, 0.95]
PEERS = {
    "quantile-forest, defaults": {},
    "quantile-forest, whole leaves of 10": {"min_samples_leaf": 10, "max_samples_leaf": None},
}
EXPLAINED = 3
INTERVALS = "Task", "Method", "Coverage", "Score", "Score less ours (95%)", "Width", "MAE", "One step, ms"
EXPLANATIONS = "Task", "Features", "counterflow, ms", "shap on quantile-forest, ms", "Worst error"


def milliseconds(call, subjects):
    """The median processor time, which other work on the machine hardly changes."""
    times = []
    for subject in subjects:
        began = time.process_time()
        call(subject)
        times.append(time.process_time() - began)
    return f"{1000 * median(times):.3g}" if median(times) < 1 else f"{1000 * median(times):,.0f}"


def excess(band, ours, steps):
    """A paired bootstrap over cases, of how many minutes worse this band scores than ours."""
    worse = band.interval_scores(steps.seconds, COVERAGE) - ours.interval_scores(steps.seconds, COVERAGE)
    draws = np.random.default_rng(0).exponential(size=(1000, steps.case.max() + 1))[:, steps.case]
    low, high = np.quantile(draws @ worse / draws.sum(axis=1) / 60, [0.025, 0.975])
    return f"{low:+.0f} to {high:+.0f}"


def activities_alone(steps):
    kept = set(range(len(BUILT_IN))) - {RESOURCE, *NEEDS_START, *NEEDS_PAST_TIMES}
    bare = [tuple(value if at in kept else None for at, value in enumerate(facts)) for facts in steps.facts]
    return steps._replace(facts=bare)


def worst_shap_error(model, facts):
    """The width's largest error, as a share of its largest contribution, against shap's exact values."""
    forest, row = model.forest_for(facts), encode(model.columns, [facts])
    explainer = shap.ExactExplainer(lambda rows: forest.bounds(rows, COVERAGE)[:, 2], model.background)
    exact = explainer(row, silent=True).values[0]
    return np.abs(model.shap(facts).contributions[:, 2] - exact).max() / np.abs(exact).max()


def measure(name, task, cases):
    train, test = ([case.trace for case in part] for part in split_by_time(cases))
    model = ProcessingTime(fit_processing_time(task, train))
    seen, unseen = TimedSteps.of(model.reader, train), TimedSteps.of(model.reader, test)
    rows, unseen_rows = encode(model.columns, seen.facts), encode(model.columns, unseen.facts)
    requests = [(trace.prefix(at), event) for trace in test for at, event in enumerate(trace.events)][:200]
    ours = conformal_band(model, unseen)

    def row(method, band, speed=""):
        coverage, width, score, error = measures(band, unseen.seconds).values()
        score, width, error = (f"{seconds / 60:.1f}" for seconds in (score, width, error))
        beside = "" if band is ours else excess(band, ours, unseen)
        return name, method, f"{coverage:.3f}", score, beside, width, error, speed

    intervals = [row("**counterflow**", ours, milliseconds(lambda asked: model.estimate(*asked), requests))]
    for method, settings in PEERS.items():
        peer = RandomForestQuantileRegressor(random_state=0, **settings).fit(rows, seen.seconds)
        speed = milliseconds(lambda row, peer=peer: peer.predict(row[None], LEVELS), unseen_rows[:30])
        intervals.append(row(method, Band(*peer.predict(unseen_rows, LEVELS).T), speed))
    intervals.append(row("per-activity quantiles", activity_band(seen, unseen)))
    intervals.append(
        row("counterflow, sent activities alone", conformal_band(model, activities_alone(unseen)))
    )

    explainer = shap.PermutationExplainer(lambda x: peer.predict(x, LEVELS[::2]), model.background, seed=0)
    explainer(unseen_rows[:1], silent=True)  # compiles shap's own code, which is not to be timed
    slow = milliseconds(lambda row: explainer(row[None], silent=True), unseen_rows[:EXPLAINED])
    fast = milliseconds(lambda asked: model.attribute(*asked), requests[:30])
    error = max(worst_shap_error(model, facts) for facts in unseen.sample(EXPLAINED).facts)
    return intervals, (name, len(model.columns), fast, slow, f"{error:.1%}")


def main():
    logs = {name: labelled_task(name) for name in ("machines", "purchasing")}
    logs["administration"] = administration.TASK, administration.simulated_cases()
    intervals, explanations = zip(*(measure(name, *log) for name, log in logs.items()), strict=True)
    print(markdown(INTERVALS, [row for rows in intervals for row in rows]), end="\n\n")
    print(markdown(EXPLANATIONS, explanations))


if __name__ == "__main__":
    main()
