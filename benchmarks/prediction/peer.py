"""The peer: LightGBM on an aggregate encoding of each prefix."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.feature_extraction import DictVectorizer

from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.labels.prefixes import Prefix, open_prefixes
from app.labels.split import split_by_time
from app.prediction.fit.held_out import one_of_each
from app.prediction.patterns import BANDS
from app.uncertainty.conformal import conformal_quantile
from benchmarks.prediction.sets import bands_of

SETTINGS = {"n_estimators": 200, "learning_rate": 0.04, "verbose": -1, "n_jobs": 1}


def features(task: Task, trace: Trace) -> dict[str, float]:
    """Activity, resource and category counts, the last activity, last and greatest numbers, and times."""
    row: dict[str, float] = Counter()
    values = dict(trace.attributes)
    for event in trace.events:
        row[f"activity {event.activity}"] += 1
        row[f"resource {event.resource}"] += 1
        values |= event.attributes
        for name in task.features.attributes:
            if isinstance(value := values.get(name), float):
                row[f"last {name}"] = value
                row[f"greatest {name}"] = max(row.get(f"greatest {name}", -math.inf), value)
            elif value is not None:
                row[f"{name} = {value}"] += 1
    first, previous, last = (
        event.timestamp for event in (trace.events[0], trace.events[-2:][0], trace.events[-1])
    )
    times = {
        "elapsed": last - first,
        "gap": last - previous,
        "hour": last / 3600 % 24,
        "weekday": (last // 86400 + 3) % 7,
    }
    return {**row, **times, f"last {trace.events[-1].activity}": 1, "length": len(trace.events)}


def rows_of(task: Task, prefixes: Sequence[Prefix]) -> Iterator[dict[str, float]]:
    """With a deadline, also what the model reads of its clock."""
    traces = [prefix.trace for prefix in prefixes]
    for trace, (_, due, limit, left) in zip(traces, task.outcome.judgements(traces), strict=True):
        row = features(task, trace)
        if left is not None:
            row |= {
                "left": left,
                "limit": limit,
                "share left": left / max(limit, 1),
                "started": due is not None,
            }
        if due is not None:
            row |= {"due hour": due / 3600 % 24, "due weekday": (due / 86400 + 3) % 7}
        yield row


class Peer:
    def __init__(self, task: Task, prefixes: Sequence[Prefix], *, times: bool = True) -> None:
        self.task, self.vectoriser = task, DictVectorizer(dtype=np.float32)
        rows = self.vectoriser.fit_transform(rows_of(task, prefixes))
        self.classifier = LGBMClassifier(**SETTINGS).fit(rows, [prefix.undesired for prefix in prefixes])
        known = [at for at, prefix in enumerate(prefixes) if prefix.remaining is not None]
        rows, remaining = rows[known], [prefixes[at].remaining for at in known]
        self.constant = float(np.median(remaining))
        # The absolute error is what is measured, so the peer optimises it.
        self.regressor = LGBMRegressor(objective="l1", **SETTINGS).fit(rows, remaining) if times else None

    def predict(self, prefixes: Sequence[Prefix]) -> tuple[np.ndarray, np.ndarray | None]:
        rows = self.vectoriser.transform(rows_of(self.task, prefixes))
        return self.classifier.predict_proba(rows)[:, 1], self.regressor and self.regressor.predict(rows)


class ConformalPeer:
    """Split conformal by class and band: the latest fifth of the training cases calibrates."""

    def __init__(self, task: Task, cases: Sequence[Case]) -> None:
        fitting, calibrating = (open_prefixes(task.outcome, part) for part in split_by_time(cases))
        self.peer = Peer(task, fitting, times=False)
        risk, band = self.peer.predict(calibrating)[0], bands_of(calibrating)
        case, _, undesired, _ = zip(*calibrating, strict=True)
        drawn = one_of_each(np.array(case) * BANDS + band, np.random.default_rng(0))
        risk, band, undesired = risk[drawn], band[drawn], np.array(undesired)[drawn]
        self.scores = [
            [np.sort(sign * risk[members & (band == each)]) for each in range(BANDS)]
            for sign, members in ((-1, undesired), (1, ~undesired))
        ]

    def sets(self, prefixes: Sequence[Prefix]):
        """A function from each class's level to whether each set holds that class. No set is empty."""
        risk, band = self.peer.predict(prefixes)[0], bands_of(prefixes)

        def at(*levels):
            undesired, desired = (
                sign * risk <= np.array([conformal_quantile(each, level) for each in scores])[band]
                for sign, scores, level in zip((-1, 1), self.scores, levels, strict=True)
            )
            empty = ~undesired & ~desired
            return undesired | empty & (risk >= 0.5), desired | empty & (risk < 0.5)

        return at
