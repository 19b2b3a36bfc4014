"""Processing-time intervals and their SHAP values, beside quantile-forest and shap.

The earliest 80% of cases train and the rest test. The peers get the very same features.
"""

import time
from statistics import median

import numpy as np
import shap
from quantile_forest import RandomForestQuantileRegressor

from app.predictor.processing_time.columns import encode
from app.predictor.processing_time.facts import BUILT_IN, NEEDS_PAST_TIMES, NEEDS_START, RESOURCE
from app.predictor.processing_time.model import ProcessingTime
from app.training.processing_time.fitting import fit_processing_time
from app.training.processing_time.quality import activity_band, conformal_band, measures
from app.training.processing_time.steps import Steps
from app.training.split import split_by_time
from app.uncertainty.forest_intervals import Band
from benchmarks.logs import labelled_task

LEVELS = [0.05, 0.5, 0.95]
PEERS = {
    "quantile-forest, defaults": {},
    "quantile-forest, whole leaves of 10": {"min_samples_leaf": 10, "max_samples_leaf": None},
}
EXPLAINED = 3


def milliseconds(call, subjects):
    times = []
    for subject in subjects:
        began = time.perf_counter()
        call(subject)
        times.append(time.perf_counter() - began)
    return f"{1000 * median(times):.3g}" if median(times) < 1 else f"{1000 * median(times):,.0f}"


def interval_row(task, method, band, truth, speed=""):
    found = measures(band, truth)
    minutes = (found[name] / 60 for name in ("interval_score_seconds", "width_seconds", "mae_seconds"))
    cells = task, method, f"{found['coverage']:.3f}", *(f"{each:.1f}" for each in minutes), speed
    return f"| {' | '.join(cells)} |"


def activities_alone(steps):
    kept = set(range(len(BUILT_IN))) - {RESOURCE, *NEEDS_START, *NEEDS_PAST_TIMES}
    bare = [tuple(value if at in kept else None for at, value in enumerate(facts)) for facts in steps.facts]
    return steps._replace(facts=bare)


def worst_shap_error(model, facts):
    """The width's largest error, as a share of its largest contribution, against shap's exact values."""
    forest, row = model.forest_for(facts), encode(model.columns, [facts])
    explainer = shap.ExactExplainer(lambda rows: forest.bounds(rows, 0.9)[:, 2], model.background)
    exact = explainer(row, silent=True).values[0]
    return np.abs(model.shap(facts).contributions[:, 2] - exact).max() / np.abs(exact).max()


def measure(name):
    task, cases = labelled_task(name)
    train, test = split_by_time(cases)
    model = ProcessingTime.from_files(fit_processing_time(task, [case.trace for case in train]))
    seen, unseen = (Steps.of(model.reader, [case.trace for case in part]) for part in (train, test))
    rows, unseen_rows = encode(model.columns, seen.facts), encode(model.columns, unseen.facts)
    requests = [(case.trace.prefix(at), e) for case in test for at, e in enumerate(case.trace.events)][:200]

    speed = milliseconds(lambda request: model.estimate(*request), requests)
    intervals = [interval_row(name, "**counterflow**", conformal_band(model, unseen), unseen.seconds, speed)]
    for method, settings in PEERS.items():
        peer = RandomForestQuantileRegressor(random_state=0, **settings).fit(rows, seen.seconds)
        speed = milliseconds(lambda row, peer=peer: peer.predict(row[None], LEVELS), unseen_rows[:30])
        band = Band(*peer.predict(unseen_rows, LEVELS).T)
        intervals.append(interval_row(name, method, band, unseen.seconds, speed))
    intervals.append(
        interval_row(name, "per-activity quantiles", activity_band(seen, unseen), unseen.seconds)
    )
    bare = conformal_band(model, activities_alone(unseen))
    intervals.append(interval_row(name, "counterflow, sent activities alone", bare, unseen.seconds))

    explainer = shap.PermutationExplainer(lambda x: peer.predict(x, LEVELS[::2]), model.background, seed=0)
    explainer(unseen_rows[:1], silent=True)  # compiles shap's own code, which is not to be timed
    theirs = milliseconds(lambda row: explainer(row[None], silent=True), unseen_rows[:EXPLAINED])
    ours = milliseconds(lambda request: model.attribute(*request), requests[:30])
    error = max(worst_shap_error(model, facts) for facts in unseen.sample(EXPLAINED).facts)
    return intervals, f"| {name} | {len(model.columns)} | {ours} | {theirs} | {error:.1%} |"


def main():
    results = [measure(name) for name in ("machines", "purchasing")]
    print("| Task | 90% intervals | Coverage | Interval score, min | Width, min | MAE, min | One step, ms |")
    print("|---|---|---|---|---|---|---|")
    print(*(row for intervals, _ in results for row in intervals), sep="\n")
    print("\n| Task | Features | SHAP, ms | shap on quantile-forest, ms | Worst error against exact SHAP |")
    print("|---|---|---|---|---|")
    print(*(row for _, row in results), sep="\n")


if __name__ == "__main__":
    main()
