"""Advice for running cases: a model learns from a task's earlier cases and advises the later ones."""

import argparse
import time
from collections import Counter
from itertools import product
from statistics import fmean

import numpy as np
import torch

from app.bundle.folder import MANIFEST, read_folder, write_folder
from app.bundle.parts import Parts
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.counterfactuals.fit.explainer import fit_explainer
from app.counterfactuals.fit.quality import spread
from app.counterfactuals.variations import Variations
from app.demo.files import write_demo
from app.demo.simulator import simulate, true_risk
from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.labels.labelling import label_cases
from app.labels.prefixes import open_prefixes, thinned
from app.labels.split import split_by_time
from app.prediction.fit.fitter import fit_predictor
from app.prediction.predictor import Predictor
from benchmarks.counterfactuals.report import percent, print_table
from benchmarks.logs import labelled_task
from benchmarks.servers import CACHE

TASKS = ("demo", "sepsis", "loans")
HORIZONS = (5, 10)
MOST_ASKED = 100
ADVICE = "Task|Decision|Prefixes|Horizon|Asked|Advised %|Steps|Then on track %|Median ms|95th ms|Why none"
TRUTH = "Advice|Pieces|Lowers the true risk %|True risk before %|After %|Holds an idle step %"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    torch.set_num_threads(1)
    advice, truth = [], []
    for name in parser.parse_args().tasks:
        explainer, prefixes = _held_out(name)
        for (decision, traces), horizon in product(
            _predicted_undesired(explainer, prefixes).items(), HORIZONS
        ):
            asked = [(trace, *_timed(explainer, trace, horizon)) for trace in spread(traces, MOST_ASKED)]
            advice.append([name, decision, len(traces), horizon, *_advice_row(asked)])
            if (name, decision, horizon) == ("demo", "at_risk", Options().horizon):
                truth += _truth_rows(asked, explainer)
    print_table("Advice for running cases", ADVICE, advice)
    if truth:
        print_table("The demo's advice for cases at risk, against its simulator", TRUTH, truth)


def _held_out(name):
    folder = CACHE / "counterfactuals" / f"running-{name}"
    task, cases = _demo(folder / "log") if name == "demo" else labelled_task(name)
    # The demo's model learns from its whole log, as served, since the simulator has new cases to spare.
    earlier, later = (
        (cases, label_cases(task, simulate(300, seed=2)).cases) if name == "demo" else split_by_time(cases)
    )
    if not (folder / MANIFEST).exists():
        files = fit_predictor(task, earlier)
        more, quality = fit_explainer(task, earlier, Parts(task, files).part(Predictor))
        write_folder(folder, task, quality, {**files, **more})
    _, files = read_folder(folder)
    prefixes = [prefix.trace for prefix in open_prefixes(task.outcome, thinned(later, 500))]
    return Explainer(files, task, Parts(task, files).part(Predictor)), prefixes


def _demo(folder):
    task = read_task(write_demo(folder))
    return task, label_cases(task, read_log(task.log, task.columns).traces()).cases


def _predicted_undesired(explainer, traces):
    """By decision: those at risk, and those on which the model abstains."""
    groups = {}
    for trace, answer in zip(traces, explainer.predictor.predict(traces), strict=True):
        if answer.predicted == "undesired":
            groups.setdefault(answer.decision, []).append(trace)
    return dict(sorted(groups.items(), reverse=True))


def _timed(explainer, trace, horizon):
    began = time.perf_counter()
    return explainer.explain(trace, Options(horizon=horizon)), 1000 * (time.perf_counter() - began)


def _advice_row(asked):
    _, explanations, milliseconds = zip(*asked, strict=True)
    firsts = [each.counterfactuals[0] for each in explanations if each.counterfactuals]
    measures = [(len(first.edits), 100 * (first.decision == "on_track")) for first in firsts]
    reasons = Counter(each.none_because.code for each in explanations if each.none_because)
    return [
        len(asked),
        *percent(len(firsts) / len(asked)),
        *(np.mean(measures, axis=0) if firsts else [None] * 2),
        *np.percentile(milliseconds, [50, 95]),
        max(reasons, key=reasons.get, default=None),
    ]


def _truth_rows(asked, explainer):
    """The baseline is each controllable step in turn, whatever the case."""
    found = [(trace, each.counterfactuals) for trace, each, _ in asked if each.counterfactuals]
    steps = [explainer.predictor.encoding.activity_ids[each] for each in explainer.task.actions.controllable]
    kinds = {
        "search, first result": [(trace, results[0].events) for trace, results in found],
        "search, all results": [(trace, each.events) for trace, results in found for each in results],
        "any controllable step": [
            (trace, _with_step(explainer, trace, step)) for trace, _ in found for step in steps
        ],
    }
    return [
        [kind, len(pieces), *percent(*map(fmean, zip(*(_truth(*each) for each in pieces), strict=True)))]
        for kind, pieces in kinds.items()
    ]


def _with_step(explainer, trace, step):
    length = len(trace.events)
    return Variations(explainer.predictor, trace).trace([*range(length), length + step]).events


def _truth(trace, events):
    """A step counts when it takes more than a point off the true risk."""

    def risk(events):
        return true_risk(trace._replace(events=events))

    before, after = true_risk(trace), risk(events)
    without_one = (risk(events[:at] + events[at + 1 :]) for at in range(len(trace.events), len(events)))
    return after < before - 0.01, before, after, min(without_one) <= after + 0.01


if __name__ == "__main__":
    main()
