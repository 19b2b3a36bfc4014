"""How well a predictor does on given cases, each figure beside the baseline's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from app.arrays import Bools, Floats, Ints
from app.eventlog.case import Case
from app.eventlog.trace import Trace
from app.labels.prefixes import open_prefixes, thinned
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.fit.baseline import Baseline
from app.prediction.fit.claims import Claims, model_claims
from app.prediction.patterns import band_name, band_of
from app.prediction.predictor import Predictor
from app.uncertainty.resampling import auc_of, interval_of

MOST_CASES = 5000
RESAMPLES = 200
Figures = dict[str, Any]


def assess(predictor: Predictor, baseline: Baseline, cases: Sequence[Case]) -> Figures:
    def ask(traces: Sequence[Trace]) -> tuple[Claims, Claims]:
        return model_claims(predictor.predict(traces)), baseline.predict(predictor.encoding, traces)

    cases = thinned(cases, MOST_CASES)
    prefixes = open_prefixes(predictor.task.outcome, cases)
    running = ask([prefix.trace for prefix in prefixes])
    undesired = np.array([prefix.undesired for prefix in prefixes], bool)
    remaining = np.array([prefix.remaining for prefix in prefixes], float)
    bands = band_of(np.array([len(prefix.trace.events) for prefix in prefixes]))
    case = np.array([prefix.case for prefix in prefixes])
    finished = [each for each in cases if each.trace.finished]
    blind = [predictor.task.outcome.before(each.trace) for each in finished]
    unsettled = np.array([each.undesired is None for each in predictor.task.outcome.judgements(blind)], bool)
    endings = [claims.only(unsettled) for claims in ask(blind)]
    ended_badly = np.array([each.undesired for each in finished], bool)[unsettled]

    def on(rows: Bools) -> Figures:
        return _beside(*(outcome_figures(claims.only(rows), undesired[rows]) for claims in running))

    overall = (
        outcome_figures(claims, undesired)
        | {
            "auc_interval": _auc_interval(claims.probability, undesired, case),
            "finished_auc": _auc(at_end.probability, ended_badly),
            "calibration": _reliability(claims.probability, undesired),
        }
        for claims, at_end in zip(running, endings, strict=True)
    )
    by_band = [
        {"band": band_name(int(band)), "n": int(np.sum(bands == band)), **on(bands == band)}
        for band in np.unique(bands)
    ]
    known = ~np.isnan(remaining)
    times = (time_figures(claims.only(known), remaining[known]) for claims in running)
    return {
        "promise": DEFAULT_COVERAGE,
        "baseline": baseline.description,
        "outcome": {**_beside(*overall), "by_prefix_length": by_band},
        "remaining_time": _beside(*times) if predictor.encoding.timed and known.any() else None,
    }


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


def _beside(model: Figures, baseline: Figures) -> Figures:
    return model | {f"baseline_{name}": value for name, value in baseline.items()}


def _auc_interval(probability: Floats, undesired: Bools, case: Ints) -> list[float] | None:
    """A 95% bootstrap interval over cases, since one case's prefixes are not independent."""
    if _auc(probability, undesired) is None:
        return None
    bounds = interval_of(auc_of(probability, undesired, case), int(case.max()) + 1, RESAMPLES)
    return [round(bound, 4) for bound in bounds]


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
