"""python -m benchmarks.prediction.deadlines [TASK ...] [--seeds N] [--validation]

AUC on deadlines with a clock, beside LightGBM on the same inputs and beside sorting by time left.
"""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from app.eventlog.task import read_task
from app.labels.prefixes import open_prefixes
from benchmarks.logs import data_folder, labelled_cases
from benchmarks.prediction.accuracy import RESAMPLES
from benchmarks.prediction.fits import fits
from benchmarks.prediction.peer import Peer
from benchmarks.tables import markdown

TASKS = ("incidents", "decisions", "antibiotics")
HEADER = ("Task", "Test cases", "Late", "AUC", "LightGBM", "Gain (95%)", "By time left", "Gain (95%)")


def labelled_task(name):
    if (own := Path(__file__).with_name("tasks") / f"{name}.toml").exists():
        task = read_task(own)
        task = task.with_paths(data_folder() / task.log.path.relative_to(own.parent), None)
    else:
        task = read_task(data_folder() / "tasks" / own.name)
    return task, labelled_cases(task)


def row(name, predictors, train, test):
    task = predictors[0].task
    prefixes = open_prefixes(task.outcome, test)
    case, traces, undesired, _ = zip(*prefixes, strict=True)
    ours = [predictor.probabilities(traces) for predictor in predictors]
    peer = Peer(task, open_prefixes(task.outcome, train), times=False).predict(prefixes)[0]
    urgency = [-judgement.left for judgement in task.outcome.judgements(traces)]

    def aucs(weights=None):
        *own, of_peer, of_sorting = (
            roc_auc_score(undesired, risk, sample_weight=weights) for risk in (*ours, peer, urgency)
        )
        return np.mean(own), of_peer, of_sorting

    draws = np.random.default_rng(0).exponential(size=(RESAMPLES, len(test)))
    resampled, (auc, *others) = np.array([aucs(weights[list(case)]) for weights in draws]), aucs()
    cells = [name, f"{len(test):,}", f"{np.mean([each.undesired for each in test]):.0%}", f"{auc:.3f}"]
    for column, other in enumerate(others, start=1):
        low, high = np.quantile(resampled[:, 0] - resampled[:, column], [0.025, 0.975])
        cells += [f"{other:.3f}", f"{auc - other:+.3f} ({low:+.3f} to {high:+.3f})"]
    return cells


if __name__ == "__main__":
    print(markdown(HEADER, [row(*fit) for fit in fits(__doc__, TASKS, labelled_task)]))
