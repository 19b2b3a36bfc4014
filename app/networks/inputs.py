"""What the predictor reads at a moment in a case. Training, serving and the search all come through here."""

import math
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.eventlog.outcomes.standing import MAY_RESUME, Countdown, Standing, Timeline
from app.networks.encoding import ABSENT, Encoding, Scale
from app.networks.steps import Steps
from app.units import DAY, MINUTE, WEEK, YEAR

FIRST_MONDAY = 4 * DAY
MISSING = -1.0
"""Stands for a number that is not given; all others lie between 0 and 1."""
MOST_URGENCY = 8.0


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
    standing: Standing
    has_resources: Bools
    has_attributes: Bools
    lacks_attributes: Bools
    """Whether one of the usual attributes is absent."""


def read_moments(
    encoding: Encoding, padded: Steps, started_at: Floats, moments: Moments
) -> tuple[Inputs, Situation]:
    # numpy's convenience functions (dstack, clip, ...) are avoided here: on a few traces their cost shows.
    categories = _carry_forward(padded.categories, padded.categories >= 0)
    numbers = _carry_forward(padded.numbers, padded.numbers >= 0)
    activities, resources = padded.activity[:, 1:], padded.resource[:, 1:]
    gap = padded.gap[:, 1:].copy()
    gap[:, 0] = np.where(np.isnan(started_at), np.nan, 0)
    elapsed = gap.cumsum(axis=1)
    measures = np.empty((*gap.shape, 3 + numbers.shape[2]))
    measures[..., 0], measures[..., 1], measures[..., 3:] = (
        encoding.gap(gap),
        encoding.elapsed(elapsed),
        numbers,
    )
    measures[..., 2] = encoding.duration(padded.duration[:, 1:]) if encoding.duration else np.nan

    last = moments.trace, np.maximum(moments.length - 1, 0)
    now, latest = elapsed[last] + moments.silence, measures[last]
    greatest = np.fmax.accumulate(measures, axis=1)[last]
    # A silence is a gap that has not ended yet.
    greatest[:, 0] = np.maximum(greatest[:, 0], encoding.gap(moments.silence))
    clock = _clock(encoding, started_at[moments.trace], now, moments.silence)
    standing = _standing(encoding, padded, started_at, moments)
    columns = [*clock, np.log1p(moments.length) / math.log(200), moments.finished]
    if standing.countdown and encoding.time_left:
        columns += _countdown(standing.countdown, encoding.time_left)
        columns.append(_urgency(standing.countdown) * ~moments.finished)
    progress = np.array(columns).T

    in_prefix = np.arange(activities.shape[1]) < moments.length[:, None]
    tokens = np.concatenate([resources[..., None], np.maximum(categories, ABSENT)], axis=2)
    token_counts = _counts(tokens[moments.trace], in_prefix, encoding.token_count)
    last_tokens = np.zeros(token_counts.shape, np.float32)
    last_tokens[np.arange(len(now))[:, None], tokens[last]] = 1
    token_counts[:, ABSENT] = last_tokens[:, ABSENT] = 0

    inputs = Inputs(
        activities=activities.astype(np.int64),
        resources=resources.astype(np.int64),
        measures=_bounded(measures),
        last_step=last[0] * activities.shape[1] + last[1],
        activity_counts=_counts(activities[moments.trace, :, None], in_prefix, encoding.unknown_activity + 1),
        tokens=np.concatenate([last_tokens, np.log1p(token_counts) / 3], axis=1),
        summary=_bounded(np.concatenate([latest, greatest, progress], axis=1)),
    )
    first_category = len(encoding.resource_tokens)
    has_numbers = latest[:, 3:] >= 0
    given = np.concatenate([categories[last] >= 0, has_numbers], axis=1)
    has_attributes = _any(token_counts[:, first_category:]) | _any(has_numbers)
    lacks_attributes = _any(~given & encoding.is_usual)
    if standing.countdown and encoding.outcome.limit_column:
        has_attributes |= standing.countdown.has_limit
        lacks_attributes |= ~standing.countdown.has_limit
    situation = Situation(
        elapsed=now,
        standing=standing,
        has_resources=_any(token_counts[:, :first_category]),
        has_attributes=has_attributes,
        lacks_attributes=lacks_attributes,
    )
    return inputs, situation


def _standing(encoding: Encoding, padded: Steps, started_at: Floats, moments: Moments) -> Standing:
    ended = moments.finished & (padded.role[moments.trace, 0] & MAY_RESUME == 0)
    asked = moments.trace, moments.length, moments.silence, ended
    return encoding.outcome.standing(Timeline(started_at, padded.gap, padded.role, padded.value, *asked))


def _countdown(countdown: Countdown, scale: Scale) -> list[Floats]:
    """The last two say whether nights and a weekend will take some of the time that is left."""
    left = np.maximum(countdown.left, 0)
    return [
        scale(left),
        scale(countdown.limit),
        left / np.maximum(countdown.limit, 1),
        countdown.paused * 1.0,
        countdown.started * 1.0,
        countdown.due % DAY / DAY,
        (countdown.due - FIRST_MONDAY) % WEEK / WEEK,
    ]


def _urgency(countdown: Countdown) -> Floats:
    """As time runs out, the odds of finishing in it fall in proportion. This is that, in log odds.

    The network adds it to its logit, since cases so near their deadline are too few to learn it from.
    """
    odds = np.fmax(countdown.limit / np.maximum(countdown.left, 1), 1)
    return np.asarray(np.log(odds) * ~countdown.paused / MOST_URGENCY)


def _clock(encoding: Encoding, started_at: Floats, now: Floats, silence: Floats) -> list[Floats]:
    span = encoding.deadline or encoding.horizon
    silence = np.where(np.isnan(now), np.nan, silence)
    time = started_at + now
    return [
        encoding.elapsed(now),
        now / span,
        silence / span,
        np.log1p(silence / MINUTE) / math.log1p(encoding.horizon / MINUTE),
        time % DAY / DAY,
        (time - FIRST_MONDAY) % WEEK / WEEK,
        time % YEAR / YEAR if encoding.seasonal else now * np.nan,
    ]


def _carry_forward(values: np.ndarray, given: Bools) -> np.ndarray:
    """The latest value that was given, at each position after the header."""
    place = np.arange(values.size).reshape(values.shape)
    given[:, 0] = True
    return np.asarray(values.take(np.maximum.accumulate(given * place, axis=1)[:, 1:]))


def _counts(ids: Ints, in_prefix: Bools, size: int) -> Floats:
    """How often each id occurs in each moment's prefix."""
    cells = (ids + np.arange(0, len(ids) * size, size)[:, None, None])[in_prefix]
    return np.bincount(cells.ravel(), minlength=len(ids) * size).reshape(-1, size).astype(np.float32)


def _any(rows: Floats | Bools) -> Bools:
    found: Bools = np.logical_or.reduce(rows, axis=1)
    return found


def _bounded(values: Floats) -> Floats:
    return np.fmax(np.minimum(values, 1), MISSING).astype(np.float32)
