"""The predictors of the tasks that the command line names."""

import argparse
import sys

import torch

from app.bundle.parts import Parts
from app.labels.split import by_start, split_by_time
from app.prediction.fit.fitter import fit_predictor
from app.prediction.predictor import Predictor


def fits(usage, tasks, labelled_task):
    """Each task's name, a predictor for each seed, their training cases, and the test cases."""
    parser = argparse.ArgumentParser(usage=usage)
    parser.add_argument("tasks", nargs="*", default=tasks)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name in options.tasks:
        print(name, file=sys.stderr)
        task, cases = labelled_task(name)
        train, test = split_by_time(cases)
        if options.validation:
            train, test = split_by_time(by_start(cases)[: len(train)])
        files = [fit_predictor(task, train, seed=seed) for seed in range(options.seeds)]
        yield name, [Parts(task, each).part(Predictor) for each in files], train, test
