"""python -m benchmarks.prediction [TASK ...] [--seeds N] [--validation]

The latest fifth of each task's cases is the test. With --validation it is put aside unread, and the latest
fifth of the rest takes its place: settings are chosen on that.
"""

from benchmarks.logs import TASKS, labelled_task
from benchmarks.prediction import accuracy, coverage
from benchmarks.prediction.fits import fits


def main():
    accuracies, coverages = {}, {}
    for name, predictors, train, test in fits(__doc__, TASKS, labelled_task):
        accuracies[name] = accuracy.measure(predictors, train, test)
        coverages[name] = coverage.measure(predictors[0], train, test)
    print(accuracy.table(accuracies), *coverage.tables(coverages), sep="\n\n")


if __name__ == "__main__":
    main()
