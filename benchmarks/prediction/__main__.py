"""python -m benchmarks.prediction [TASK ...] [--seeds N] [--validation]

The latest fifth of each task's cases is the test. With --validation it is put aside unread, and the latest
fifth of the rest takes its place: settings are chosen on that.
"""

import argparse
import sys

import torch

from app.bundle.parts import Parts
from app.labels.split import by_start, split_by_time
from app.prediction.fit.fitter import fit_predictor
from app.prediction.predictor import Predictor
from benchmarks.logs import TASKS, labelled_task
from benchmarks.prediction import accuracy, coverage


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(1)

    accuracies, coverages = {}, {}
    for name in options.tasks:
        print(name, file=sys.stderr)
        task, cases = labelled_task(name)
        train, test = split_by_time(cases)
        if options.validation:
            train, test = split_by_time(by_start(cases)[: len(train)])
        fits = [fit_predictor(task, train, seed=seed) for seed in range(options.seeds)]
        predictors = [Parts(task, files).part(Predictor) for files in fits]
        accuracies[name] = accuracy.measure(predictors, train, test)
        coverages[name] = coverage.measure(predictors[0], train, test)
    print(accuracy.table(accuracies), *coverage.tables(coverages), sep="\n\n")


if __name__ == "__main__":
    main()
