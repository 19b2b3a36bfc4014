"""What the predictor reads at a moment in a case. Training, serving and the search all come through here."""

from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.networks.encoding import ABSENT, Encoding
from app.networks.steps import Steps

MINUTE, DAY, WEEK = 60.0, 86_400.0, 604_800.0
YEAR = 365.2425 * DAY
FIRST_MONDAY = 4 * DAY
MISSING = -1.0
"""Stands for a number that is not given; all others lie between 0 and 1."""


class Moments(NamedTuple):
    """When the question is asked: in which trace, after how many events, and how long after the last."""

    trace: Ints
    length: Ints
    silence: Floats
    finished: Bools


class Inputs(NamedTuple):
    """The first three run along each trace, for the LSTM. The rest hold one row to a moment."""

    activities: Ints
    resources: Ints
    measures: Floats
    last_step: Ints
    activity_counts: Floats
    tokens: Floats
    summary: Floats


class Situation(NamedTuple):
    """What was known at each moment."""

    elapsed: Floats
    """Seconds since the first event; NaN without times."""
    overdue: Bools
    has_resources: Bools
    has_attributes: Bools


def read_moments(
    encoding: Encoding, padded: Steps, started_at: Floats, moments: Moments
) -> tuple[Inputs, Situation]:
    categories = _carry_forward(padded.categories, padded.categories >= 0).clip(ABSENT)[:, 1:]
    numbers = _carry_forward(padded.numbers, ~np.isnan(padded.numbers))[:, 1:]
    activities, resources = padded.activity[:, 1:], padded.resource[:, 1:]

    gap = padded.gap[:, 1:].copy()
    gap[:, 0] = started_at * 0  # NaN without times
    elapsed = gap.cumsum(axis=1)
    duration = encoding.duration(padded.duration[:, 1:]) if encoding.duration else np.full_like(gap, np.nan)
    measures = np.dstack([encoding.gap(gap), encoding.elapsed(elapsed), duration, numbers])

    last = moments.trace, np.maximum(moments.length - 1, 0)
    now = elapsed[last] + moments.silence
    greatest = np.fmax.accumulate(measures, axis=1)[last]
    # A silence is a gap that has not ended yet.
    greatest[:, 0] = np.maximum(greatest[:, 0], encoding.gap(moments.silence))
    summary = np.column_stack(
        [
            measures[last],
            greatest,
            *_clock(encoding, started_at[moments.trace], now, moments.silence),
            np.log1p(moments.length) / np.log(200),
            moments.finished,
        ]
    )

    tokens = np.dstack([resources, categories])
    token_counts = _counts(tokens, moments, encoding.token_count)
    last_tokens = np.zeros_like(token_counts)
    np.put_along_axis(last_tokens, tokens[last], 1, axis=1)
    token_counts[:, ABSENT] = last_tokens[:, ABSENT] = 0

    inputs = Inputs(
        activities=activities.astype(np.int64),
        resources=resources.astype(np.int64),
        measures=_bounded(measures),
        last_step=last[0] * activities.shape[1] + last[1],
        activity_counts=_counts(activities[..., None], moments, encoding.unknown_activity + 1),
        tokens=np.hstack([last_tokens, np.log1p(token_counts) / 3]),
        summary=_bounded(summary),
    )
    first_category = 1 + len(encoding.resources)
    situation = Situation(
        elapsed=now,
        overdue=now > (encoding.deadline or np.inf),
        has_resources=token_counts[:, :first_category].sum(axis=1) > 0,
        has_attributes=(token_counts[:, first_category:].sum(axis=1) > 0) | (numbers[last] >= 0).any(axis=1),
    )
    return inputs, situation


def _clock(encoding: Encoding, started_at: Floats, now: Floats, silence: Floats) -> list[Floats]:
    span = encoding.deadline or encoding.horizon
    silence = silence + now * 0  # NaN without times
    return [
        encoding.elapsed(now),
        now / span,
        silence / span,
        np.log1p(silence / MINUTE) / np.log1p(encoding.horizon / MINUTE),
        (started_at + now) % DAY / DAY,
        (started_at + now - FIRST_MONDAY) % WEEK / WEEK,
        (started_at + now) % YEAR / YEAR if encoding.seasonal else now * np.nan,
    ]


def _carry_forward(values: np.ndarray, given: Bools) -> np.ndarray:
    traces, positions, columns = values.shape
    latest = np.maximum.accumulate(given * np.arange(positions)[:, None], axis=1)
    return values[np.arange(traces)[:, None, None], latest, np.arange(columns)]


def _counts(ids: Ints, moments: Moments, size: int) -> Floats:
    """How often each id occurs in each moment's prefix."""
    count = len(moments.trace)
    in_prefix = np.arange(ids.shape[1]) < moments.length[:, None]
    cells = (ids[moments.trace] + size * np.arange(count)[:, None, None])[in_prefix]
    return np.bincount(cells.ravel(), minlength=count * size).reshape(count, size).astype(np.float32)


def _bounded(values: Floats) -> Floats:
    return np.fmax(np.minimum(values, 1), MISSING).astype(np.float32)
