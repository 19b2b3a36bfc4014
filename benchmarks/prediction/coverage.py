"""Coverage at 90% by class and band of prefix length, and abstentions beside a split-conformal LightGBM."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from app.labels.prefixes import open_prefixes, thinned
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.fit.claims import model_claims
from app.prediction.fit.quality import MOST_CASES
from app.prediction.patterns import BANDS, band_name
from benchmarks.prediction.peer import ConformalPeer
from benchmarks.prediction.replay import replay
from benchmarks.prediction.sets import Sets, bands_of, least_abstentions
from benchmarks.tables import markdown

PROMISES = ("undesired", "desired", "remaining time")
FEW = 100
TARGET = 0.87


class Group(NamedTuple):
    cases: int
    covered: float

    def __str__(self):
        if not self.cases:
            return ""
        share = f"{100 * self.covered:.0f}" if self.covered >= TARGET else f"**{100 * self.covered:.1f}**"
        if self.cases >= FEW:
            return share
        low, high = binomtest(round(self.covered * self.cases), self.cases).proportion_ci()
        return f"{share} ({100 * low:.0f} to {100 * high:.0f})"


class Coverage(NamedTuple):
    fed: dict[str, list[Group]]
    unfed: dict[str, list[Group]]
    sets: dict[str, Sets]
    """By method."""
    least: tuple[float, float]


def measure(predictor, train, test):
    test = thinned(test, MOST_CASES)
    prefixes = open_prefixes(predictor.task.outcome, test)
    summed = partial(Sets.of, undesired=np.array([prefix.undesired for prefix in prefixes]))
    answers, _ = replay(predictor, test, prefixes)
    fed, unfed = model_claims(answers), model_claims(predictor.predict([prefix.trace for prefix in prefixes]))
    ours = summed(fed.may_be_undesired, fed.may_be_desired)
    sets_at = ConformalPeer(predictor.task, train).sets(prefixes)
    # With hindsight, the level for each class at which the peer covers as much of it as we did.
    levels = np.linspace(0.5, 1, 501)
    reached = np.array([summed(*sets_at(level, level))[:2] for level in levels])
    matched = levels[np.abs(reached - ours[:2]).argmin(axis=0)]
    sets = {
        "counterflow": ours,
        "Without feedback": summed(unfed.may_be_undesired, unfed.may_be_desired),
        "LightGBM at 90%": summed(*sets_at(DEFAULT_COVERAGE, DEFAULT_COVERAGE)),
        "LightGBM at the same coverage": summed(*sets_at(*matched)),
    }
    return Coverage(
        _groups(fed, prefixes), _groups(unfed, prefixes), sets, least_abstentions(answers, prefixes)
    )


def _groups(claims, prefixes):
    """Each case counts once in a band, with the share of its prefixes there that were covered."""
    case, _, undesired, remaining = zip(*prefixes, strict=True)
    case, undesired, remaining = np.array(case), np.array(undesired), np.array(remaining, float)
    band = bands_of(prefixes)
    in_time = (claims.low <= remaining) & (remaining <= claims.high)
    kept = claims.may_be_undesired, claims.may_be_desired, in_time
    concerns = (
        undesired,
        ~undesired,
        ~np.isnan(remaining),
    )  # A case that never finished has no remaining time.

    def group(covered, rows):
        _, own, counts = np.unique(case[rows], return_inverse=True, return_counts=True)
        return Group(len(counts), (covered[rows] / counts[own]).sum() / max(len(counts), 1))

    return {
        promise: [group(covered, concerned & (band == each)) for each in range(BANDS - 1)]
        for promise, covered, concerned in zip(PROMISES, kept, concerns, strict=True)
    }


def tables(results):
    header = "Task", "Promise", *map(band_name, range(BANDS - 1))
    for title, part in (("With feedback", "fed"), ("Without feedback", "unfed")):
        rows = [
            (name, promise, *groups)
            for name, result in results.items()
            for promise, groups in getattr(result, part).items()
        ]
        yield f"{title}:\n\n{markdown(header, rows)}"
    rows = [
        (name, *result.sets.values(), *(f"{least:.1%}" for least in result.least))
        for name, result in results.items()
    ]
    header = "Task", *next(iter(results.values())).sets, "Least", "Least with the predicted label"
    yield f"Abstentions (coverage of undesired, of desired):\n\n{markdown(header, rows)}"
