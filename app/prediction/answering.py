"""From a batch of forecasts to one answer for each trace."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat

import numpy as np

from app.arrays import Floats
from app.eventlog.outcomes.standing import or_none
from app.eventlog.trace import Trace
from app.networks.encoding import Encoding
from app.prediction.answer import Answer, Evidence, Label, Notice, Reason, RemainingTime
from app.prediction.calibration import DEFAULT_COVERAGE, Calibration, CoverageGroup
from app.prediction.decision import DECIMALS, Classification
from app.prediction.forecast import LOGIT, Forecast, central
from app.prediction.notices import NEVER_STARTED, few_calibration_cases
from app.uncertainty.conformal import stretched
from app.uncertainty.profiles import Profile

BOTH: tuple[Label, ...] = ("undesired", "desired")
ENDED = RemainingTime(0.0, (0.0, 0.0), (0.0, 0.0), "low")
Raw = tuple[float, float, float] | tuple[None, None, None]
NO_TIMES: Raw = (None, None, None)


def answers_from(
    traces: Sequence[Trace],
    forecast: Forecast,
    decisions: Classification,
    notices: Sequence[tuple[Notice, ...]],
    encoding: Encoding,
    calibration: Calibration,
    coverage: Floats,
) -> Iterator[Answer]:
    spreads, profiles = _spreads(forecast, decisions, calibration, coverage)
    standing = forecast.standing
    dues = or_none(standing.countdown.due) if standing.countdown else [None] * len(traces)
    flags = np.array(
        [decisions.undesired, decisions.ambiguous, decisions.observed, standing.ended]
    ).T.tolist()
    logits = forecast.points[LOGIT].tolist()
    patterns, bands = forecast.pattern.tolist(), forecast.band.tolist()
    both_forced = (decisions.ambiguous & np.isinf(decisions.cutoff)).tolist()
    times = (
        _remaining(forecast, encoding, calibration, coverage) if encoding.timed else repeat((None, NO_TIMES))
    )
    for index, (trace, (remaining, raw)) in enumerate(zip(traces, times, strict=False)):
        probability, low, high, mean, std = spreads[index]
        undesired, ambiguous, observed, ended = flags[index]
        unreadable = None if observed else _unreadable(trace, encoding, notices[index])
        doubt: Reason | None = unreadable or ("ambiguous" if ambiguous else None)
        predicted: Label = "undesired" if undesired else "desired"
        if remaining and (ended or trace.finished):
            remaining, raw = ENDED, NO_TIMES
        unbounded = remaining is not None and remaining.conformal[1] is None
        widened = few_calibration_cases(coverage[index], outcome=both_forced[index], remaining_time=unbounded)
        pattern_and_band = f"{patterns[index]}/{bands[index]}"
        yield Answer(
            probability=probability,
            probability_low=low,
            probability_high=high,
            sample_mean=mean,
            sample_std=std,
            predicted=predicted,
            prediction_set=BOTH if doubt else (predicted,),
            decision="abstain" if doubt else "at_risk" if undesired else "on_track",
            reason="outcome_observed" if observed else doubt,
            profile="high" if unreadable else profiles[index],
            remaining=remaining,
            due_at=dues[index],
            events_used=len(trace.events),
            warnings=notices[index] + widened,
            evidence=None if unreadable else Evidence(pattern_and_band, logits[index], *_clock(trace), *raw),
        )


def _spreads(
    forecast: Forecast, decisions: Classification, calibration: Calibration, coverage: Floats
) -> tuple[list[list[float]], list[Profile]]:
    """Each moment's probability with its credible bounds and its samples' mean and deviation; its profile."""
    samples = calibration.probability(forecast.logit_samples.T, forecast.pattern).T.copy()
    samples[decisions.observed] = decisions.probability[decisions.observed, None]
    low, high = central(samples, coverage)
    low, high = np.minimum(low, decisions.probability), np.maximum(high, decisions.probability)
    spreads = np.array([decisions.probability, low, high, samples.mean(axis=1), samples.std(axis=1)])
    usual_low, usual_high = central(samples, DEFAULT_COVERAGE)
    return spreads.round(DECIMALS).T.tolist(), calibration.outcome_profiles.of(usual_high - usual_low)


def _unreadable(trace: Trace, encoding: Encoding, warnings: Sequence[Notice]) -> Reason | None:
    if not trace.events or NEVER_STARTED in warnings:
        return "missing_inputs"
    unknown = sum(event.activity not in encoding.activity_ids for event in trace.events) if warnings else 0
    return "unknown_activities" if 2 * unknown > len(trace.events) else None


def _clock(trace: Trace) -> tuple[float | None, float | None]:
    """When the case started, and when it was asked about."""
    last = trace.events[-1].timestamp
    return trace.events[0].timestamp, trace.as_of if last is None else max(last, trace.as_of or last)


def _remaining(
    forecast: Forecast, encoding: Encoding, calibration: Calibration, coverage: Floats
) -> Iterator[tuple[RemainingTime | None, Raw]]:
    """Each moment's remaining time, and its interval before conformalisation."""
    raw = forecast.remaining(encoding)
    point = raw[1]
    factors = partial(calibration.cutoffs, forecast, CoverageGroup.REMAINING.value)
    low, high = stretched(*raw, factors(coverage))
    usual_low, usual_high = low, high
    if (coverage != DEFAULT_COVERAGE).any():
        usual_low, usual_high = stretched(*raw, factors(DEFAULT_COVERAGE))
    profiles = calibration.time_profiles.of(usual_high - np.maximum(usual_low, 0))
    first, last = encoding.expand(np.array(central(forecast.time_samples, coverage)))
    seconds = [point.round(), np.floor(np.minimum(first, point)), np.ceil(np.maximum(last, point))]
    rows = np.maximum([*seconds, np.floor(low), np.ceil(high)], 0).T.tolist()
    for (point, first, last, low, high), profile, own in zip(
        rows, profiles, np.array(raw).T.tolist(), strict=True
    ):
        yield (
            RemainingTime(point, (first, last), (low, high if math.isfinite(high) else None), profile),
            tuple(own),
        )
