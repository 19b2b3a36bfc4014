"""How well a predictor does on cases that it has not seen, each figure beside the baseline's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from app.arrays import Bools, Floats, Ints
from app.eventlog.case import Case
from app.predictor.answer import Answer
from app.predictor.calibration import DEFAULT_COVERAGE
from app.predictor.predictor import Predictor
from app.predictor.views import band_name, band_of
from app.training.baseline import DESCRIPTION, Baseline
from app.training.prefixes import Prefix, open_prefixes, thinned

MOST_CASES = 5000
RESAMPLES = 200
Figures = dict[str, Any]


class Claims(NamedTuple):
    """What a model said at each prefix."""

    probability: Floats
    may_be_undesired: Bools
    may_be_desired: Bools
    low: Floats
    remaining: Floats
    high: Floats

    @classmethod
    def of(cls, rows: Sequence[tuple[float, ...]]) -> "Claims":
        probability, undesired, desired, *times = np.array(rows, float).reshape(-1, 6).T
        return cls(probability, undesired > 0, desired > 0, *times)

    def only(self, rows: Bools) -> "Claims":
        return Claims._make(column[rows] for column in self)


def assess(predictor: Predictor, baseline: Baseline, cases: Sequence[Case]) -> Figures:
    cases = thinned(cases, MOST_CASES)
    prefixes = open_prefixes(predictor.task.outcome, cases)
    model = model_claims(predictor.predict([prefix.trace for prefix in prefixes]))
    simple = Claims.of([_baseline_claim(baseline, prefix) for prefix in prefixes])
    undesired = np.array([prefix.undesired for prefix in prefixes], bool)
    remaining = np.array([prefix.remaining for prefix in prefixes], float)
    bands = band_of(np.array([len(prefix.trace.events) for prefix in prefixes]))
    interval = _auc_interval(model.probability, undesired, np.array([prefix.case for prefix in prefixes]))
    by_band = [
        {"band": band_name(band), "n": int(rows.sum())}
        | _beside(
            outcome_figures(model.only(rows), undesired[rows]),
            outcome_figures(simple.only(rows), undesired[rows]),
        )
        for band in np.unique(bands)
        for rows in [bands == band]
    ]
    outcome = {
        "verdict": _verdict(interval),
        "better_than_chance": interval[0] > 0.5 if interval else None,
        "auc_interval": interval,
        "finished_auc": _finished_auc(predictor, cases),
        **_beside(outcome_figures(model, undesired), outcome_figures(simple, undesired)),
        "calibration": _reliability(model.probability, undesired),
        "baseline_calibration": _reliability(simple.probability, undesired),
        "by_prefix_length": by_band,
    }
    timed = predictor.encoding.timed and len(prefixes) and not np.isnan(remaining).any()
    times = _beside(time_figures(model, remaining), time_figures(simple, remaining)) if timed else None
    return {"promise": DEFAULT_COVERAGE, "baseline": DESCRIPTION, "outcome": outcome, "remaining_time": times}


def model_claims(answers: Sequence[Answer]) -> Claims:
    return Claims.of([_model_claim(answer) for answer in answers])


def outcome_figures(claims: Claims, undesired: Bools) -> Figures:
    on_track = claims.may_be_desired & ~claims.may_be_undesired
    return {
        "auc": _auc(claims.probability, undesired),
        "brier": _mean((claims.probability - undesired) ** 2),
        "coverage_undesired": _mean(claims.may_be_undesired[undesired]),
        "coverage_desired": _mean(claims.may_be_desired[~undesired]),
        "abstain": _mean(claims.may_be_undesired & claims.may_be_desired),
        "on_track_ended_badly": _mean(undesired[on_track]),
    }


def time_figures(claims: Claims, remaining: Floats) -> Figures:
    width = float(np.median(claims.high - claims.low))
    return {
        "mae": _mean(np.abs(claims.remaining - remaining)),
        "coverage": _mean((claims.low <= remaining) & (remaining <= claims.high)),
        "width": width if np.isfinite(width) else None,
    }


def _model_claim(answer: Answer) -> tuple[float, ...]:
    labels = "undesired" in answer.prediction_set, "desired" in answer.prediction_set
    if answer.remaining is None:
        return answer.probability, *labels, np.nan, np.nan, np.nan
    low, high = answer.remaining.conformal
    return answer.probability, *labels, low, answer.remaining.point, np.inf if high is None else high


def _baseline_claim(baseline: Baseline, prefix: Prefix) -> tuple[float, ...]:
    probability, *times = baseline.predict(prefix)
    return probability, probability >= baseline.undesired_from, probability <= baseline.desired_up_to, *times


def _beside(model: Figures, baseline: Figures) -> Figures:
    return model | {f"baseline_{name}": value for name, value in baseline.items()}


def _finished_auc(predictor: Predictor, cases: Sequence[Case]) -> float | None:
    answers = predictor.predict([predictor.task.outcome.before(case.trace) for case in cases])
    return _auc(model_claims(answers).probability, np.array([case.undesired for case in cases], bool))


def _auc_interval(probability: Floats, undesired: Bools, case: Ints) -> list[float] | None:
    """A 95% bootstrap interval over cases, since one case's prefixes are not independent."""
    if _auc(probability, undesired) is None:
        return None
    draws = np.random.default_rng(0).exponential(size=(RESAMPLES, case.max() + 1))
    aucs = [roc_auc_score(undesired, probability, sample_weight=weights[case]) for weights in draws]
    return [round(float(bound), 4) for bound in np.quantile(aucs, [0.025, 0.975])]


def _verdict(interval: list[float] | None) -> str:
    if interval is None:
        return (
            "The held-out cases have no running prefixes of both outcomes, so accuracy could not be measured."
        )
    span = f"AUC between {interval[0]:.2f} and {interval[1]:.2f}"
    if interval[0] <= 0.5:
        return f"On running cases this model is no better than chance ({span}). Do not steer cases by it."
    return f"On running cases this model is better than chance ({span})."


def _reliability(probability: Floats, undesired: Bools) -> list[Figures]:
    tenth = np.minimum(probability * 10, 9).astype(int)
    return [
        {"predicted": _mean(probability[rows]), "observed": _mean(undesired[rows]), "n": int(rows.sum())}
        for rows in tenth == np.unique(tenth)[:, None]
    ]


def _auc(probability: Floats, undesired: Bools) -> float | None:
    return (
        round(float(roc_auc_score(undesired, probability)), 4)
        if 0 < undesired.sum() < len(undesired)
        else None
    )


def _mean(values: Floats | Bools) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None
