"""python -m benchmarks.prediction [TASK ...] [--seeds N] [--validation]

The latest fifth of each task's cases is the test. With --validation it is put aside unread, and the latest
fifth of the rest takes its place: settings are chosen on that.
"""

from benchmarks.logs import TASKS
from benchmarks.prediction import accuracy, coverage, drift
from benchmarks.prediction.deadlines import labelled_task
from benchmarks.prediction.fits import fits


def main():
    accuracies, coverages, drifts = {}, {}, {}
    for name, predictors, train, test in fits(__doc__, (*TASKS, "incidents"), labelled_task):
        if name in TASKS:
            accuracies[name] = accuracy.measure(predictors, train, test)
        coverages[name] = coverage.measure(predictors[0], train, test)
        if len(test) >= drift.FEWEST_CASES:
            drifts[name] = drift.measure(predictors[0], test)
    if accuracies:
        print(accuracy.table(accuracies), end="\n\n")
    print(*coverage.tables(coverages), drift.table(drifts), sep="\n\n")


if __name__ == "__main__":
    main()
