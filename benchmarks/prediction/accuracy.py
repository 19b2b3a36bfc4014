"""AUC and remaining-time error over all open prefixes, averaged over seeds."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from app.labels.prefixes import open_prefixes
from app.prediction.fit.claims import model_claims
from app.units import DAY
from benchmarks.prediction.peer import Peer
from benchmarks.tables import markdown

RESAMPLES = 200


class Accuracy(NamedTuple):
    cases: int
    auc: float
    peer_auc: float
    gain_interval: np.ndarray
    days: float
    peer_days: float
    constant_days: float

    @property
    def gain(self):
        return self.auc - self.peer_auc

    @property
    def ratio(self):
        return self.days / min(self.peer_days, self.constant_days)


def measure(predictors, train, test):
    task = predictors[0].task
    prefixes = open_prefixes(task.outcome, test)
    case, traces, undesired, remaining = zip(*prefixes, strict=True)
    peer = Peer(task, open_prefixes(task.outcome, train))
    peer_risk, peer_remaining = peer.predict(prefixes)
    claims = [model_claims(predictor.predict(traces)) for predictor in predictors]

    def aucs(weights=None):
        ours = [roc_auc_score(undesired, each.probability, sample_weight=weights) for each in claims]
        return np.mean(ours), roc_auc_score(undesired, peer_risk, sample_weight=weights)

    def days(estimates):
        return np.nanmean(np.abs(np.array(remaining, float) - estimates)) / DAY

    # Paired, and over cases: one case's prefixes are not independent.
    draws = np.random.default_rng(0).exponential(size=(RESAMPLES, len(test)))
    interval = np.quantile([np.subtract(*aucs(weights[list(case)])) for weights in draws], [0.025, 0.975])
    ours = days(np.array([each.remaining for each in claims]))
    return Accuracy(len(test), *aucs(), interval, ours, days(peer_remaining), days(peer.constant))


def table(results):
    header = (
        "Task",
        "Test cases",
        "AUC",
        "LightGBM",
        "Gain (95%)",
        "MAE, days",
        "LightGBM",
        "Constant",
        "Ratio",
    )
    rows = [
        (
            name,
            f"{each.cases:,}",
            f"{each.auc:.3f}",
            f"{each.peer_auc:.3f}",
            "{:+.3f} ({:+.3f} to {:+.3f})".format(each.gain, *each.gain_interval),
            *(f"{days:.2f}" for days in (each.days, each.peer_days, each.constant_days)),
            f"{each.ratio:.3f}",
        )
        for name, each in results.items()
    ]
    gain, ratio = np.mean([(each.gain, each.ratio) for each in results.values()], axis=0)
    return markdown(
        header, [*rows, ("**Mean**", "", "", "", f"**{gain:+.3f}**", "", "", "", f"**{ratio:.3f}**")]
    )
