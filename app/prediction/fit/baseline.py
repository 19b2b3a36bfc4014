"""What a model must beat: gradient boosting on counts, attributes and times, as an analyst would try."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, TypeAdapter
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from app.arrays import Bools, Floats, Ints
from app.eventlog.case import Case
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.trace import Trace
from app.labels.prefixes import Prefix, open_prefixes, thinned
from app.labels.split import PARTS, by_start, folds_in_time
from app.networks.encoding import Encoding
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.fit.claims import Claims
from app.prediction.fit.prefix_features import as_table, commonest_columns, prefix_features
from app.prediction.fit.trees import BoostedTrees
from app.uncertainty.conformal import conformal_quantile

BASELINE = "baseline.json"
MOST_CASES = 5000
MOST_PREFIXES = 20_000
CROSS_VALIDATED_UP_TO = 4000
"""Past this many prefixes, one fold is enough to count the rounds and to calibrate."""
SETTINGS = {"early_stopping": True, "max_iter": 100, "max_leaf_nodes": 15, "max_bins": 63, "random_state": 0}


class Cutoffs(BaseModel):
    """The probabilities within which each outcome stays in the prediction set."""

    desired_up_to: float
    undesired_from: float

    def claims(self, probability: Floats, *times: Floats) -> Claims:
        return Claims(
            probability, probability >= self.undesired_from, probability <= self.desired_up_to, *times
        )


class BoostedBaseline(Cutoffs):
    description: ClassVar[str] = "The baseline is gradient boosting on counts, attributes and times."
    columns: list[str]
    logit: BoostedTrees
    remaining: BoostedTrees
    log_errors: tuple[float, float]
    """How far the bounds of the remaining time lie from its median."""

    @classmethod
    def fit(cls, encoding: Encoding, outcome: Outcome, cases: Sequence[Case]) -> Self:
        cases = thinned(by_start(cases), MOST_CASES)
        endings = (
            Prefix(index, outcome.before(case.trace), case.undesired, None)
            for index, case in enumerate(cases)
            if case.trace.finished
        )
        prefixes = [*open_prefixes(outcome, cases), *endings]
        prefixes = [
            prefixes[at] for at in np.random.default_rng(0).permutation(len(prefixes))[:MOST_PREFIXES]
        ]
        features = prefix_features(encoding, [prefix.trace for prefix in prefixes])
        rows = as_table(features, columns := commonest_columns(features))
        undesired = np.array([prefix.undesired for prefix in prefixes])
        remaining = np.array([prefix.remaining for prefix in prefixes], float)
        running = np.array([not prefix.trace.finished for prefix in prefixes])
        folds = folds_in_time(cases, PARTS)[[prefix.case for prefix in prefixes]]
        timed = ~np.isnan(remaining)

        logit, unseen_logit = _boost(HistGradientBoostingClassifier(**SETTINGS), rows, undesired, folds)
        regressor = HistGradientBoostingRegressor(loss="absolute_error", **SETTINGS)
        median, unseen_median = _boost(regressor, rows[timed], remaining[timed], folds[timed])
        errors = np.log1p(remaining[timed]) - np.log1p(unseen_median.clip(0))
        errors, calibrating = errors[~np.isnan(errors)], running & ~np.isnan(unseen_logit)
        tail = (1 - DEFAULT_COVERAGE) / 2
        return cls(
            **_cutoffs(_sigmoid(unseen_logit[calibrating]), undesired[calibrating]),
            columns=columns,
            logit=logit,
            remaining=median,
            log_errors=tuple(np.quantile(errors if len(errors) else [0], [tail, 1 - tail])),
        )

    def predict(self, encoding: Encoding, traces: Sequence[Trace]) -> Claims:
        rows = as_table(prefix_features(encoding, traces), self.columns)
        median = self.remaining(rows).clip(0)
        low, high = (np.expm1(np.log1p(median) + error).clip(0) for error in self.log_errors)
        return self.claims(_sigmoid(self.logit(rows)), low, median, high)


class LastActivityBaseline(Cutoffs):
    """What the first release's bundles hold."""

    description: ClassVar[str] = "The baseline goes by the last activity alone; train again for a harder one."
    after: dict[str, tuple[float, float, float, float]]
    """Activity -> probability, and low, median and high remaining time. The empty name stands for any."""

    def predict(self, encoding: Encoding, traces: Sequence[Trace]) -> Claims:
        usual = [self.after.get("".join(trace.activities[-1:]), self.after[""]) for trace in traces]
        return self.claims(*np.reshape(usual, (-1, 4)).T)


Baseline = BoostedBaseline | LastActivityBaseline
STORED_BASELINE: TypeAdapter[Baseline] = TypeAdapter(Baseline)


def _boost(model: Any, rows: Floats, targets: Floats | Bools, folds: Ints) -> tuple[BoostedTrees, Floats]:
    """Trees fitted on every row, and each row's output from a fit that left its fold out, or else NaN."""
    unseen = np.full(len(rows), np.nan)
    held_out = [folds == fold for fold in np.unique(folds) if len(np.unique(targets[folds != fold])) > 1]
    if not held_out:
        return BoostedTrees(intercept=float(np.median(targets)) if len(targets) else 0), unseen
    held_out = held_out[-1:] if len(rows) > CROSS_VALIDATED_UP_TO else held_out
    with threadpool_limits(1):  # The predictor is being fitted on the other core.
        trials = [
            clone(model).fit(rows[~out], targets[~out], X_val=rows[out], y_val=targets[out])
            for out in held_out
        ]
        rounds = max(round(np.mean([trial.validation_score_.argmax() for trial in trials])), 1)
        model.set_params(early_stopping=False, max_iter=rounds).fit(rows, targets)
    for trial, out in zip(trials, held_out, strict=True):
        unseen[out] = BoostedTrees.of(trial, rounds)(rows[out])
    return BoostedTrees.of(model), unseen


def _cutoffs(probability: Floats, undesired: Bools) -> dict[str, float]:
    up_to = min(conformal_quantile(probability[~undesired], DEFAULT_COVERAGE), 1)
    start = -min(conformal_quantile(-probability[undesired], DEFAULT_COVERAGE), 0)
    middle = (up_to + start) / 2  # Where the two leave a gap they meet in it, so that no set is empty.
    return {"desired_up_to": max(up_to, middle), "undesired_from": min(start, middle)}


def _sigmoid(logit: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logit / 2)) / 2)
