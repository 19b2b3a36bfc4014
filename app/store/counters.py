"""A summary of predictions that can be added to another: counters, and histograms for the medians."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from app.arrays import Ints
from app.store.records import Prediction

BIN_RATIO = 1.01  # A median is therefore right to within half a percent.
PAIR = np.dtype([("slot", "<u2"), ("count", "<i4")])


class Count(IntEnum):
    ALL = 0
    HIGH = 1
    ABSTAINED = 2
    LABELLED = 3
    UNDESIRED = 4
    UNDESIRED_COVERED = 5
    DESIRED = 6
    DESIRED_COVERED = 7
    TIMED = 8
    TIMED_COVERED = 9
    JUDGED_CASES = 10
    AT_RISK = 3600
    AT_RISK_UNDESIRED = 3601
    ABSTAIN = 3602
    ABSTAIN_UNDESIRED = 3603
    ON_TRACK = 3604
    ON_TRACK_UNDESIRED = 3605


COVERAGES = {
    "undesired": (Count.UNDESIRED_COVERED, Count.UNDESIRED),
    "desired": (Count.DESIRED_COVERED, Count.DESIRED),
    "time": (Count.TIMED_COVERED, Count.TIMED),
}
BY_DECISION = {
    "at_risk": (Count.AT_RISK_UNDESIRED, Count.AT_RISK),
    "abstain": (Count.ABSTAIN_UNDESIRED, Count.ABSTAIN),
    "on_track": (Count.ON_TRACK_UNDESIRED, Count.ON_TRACK),
}


class Histogram(NamedTuple):
    """Logarithmic bins. The first holds zero, and all that is too small for the second."""

    first_slot: int
    bins: int
    smallest: float

    def slot(self, value: float) -> int:
        steps = round(math.log(value / self.smallest, BIN_RATIO)) if value > self.smallest else 0
        return self.first_slot + min(steps, self.bins - 1)

    def total(self, counts: Ints) -> int:
        return int(counts[self.first_slot : self.first_slot + self.bins].sum())

    def median(self, counts: Ints) -> float | None:
        ranks = counts[self.first_slot : self.first_slot + self.bins].cumsum()
        if (total := int(ranks[-1])) <= 0:
            return None
        middle = ranks.searchsorted([(total + 1) // 2, total // 2 + 1]).tolist()
        return sum(self.smallest * BIN_RATIO**steps if steps else 0.0 for steps in middle) / 2


class RiskHistogram(NamedTuple):
    """A bin for each of RISKS."""

    first_slot: int

    def slot(self, risk: float) -> int:
        return self.first_slot + bisect(RISK_EDGES, risk)

    def of(self, counts: Ints) -> Ints:
        return counts[self.first_slot : self.first_slot + len(RISKS)]


# Stored rows depend on this layout: changing it needs a migration.
PROBABILITY_WIDTH = Histogram(first_slot=16, bins=1158, smallest=1e-5)
REMAINING_WIDTH = Histogram(first_slot=1200, bins=2400, smallest=1.0)
# Even in log-odds, so that rare outcomes are ranked too. No risk is over 0.005 from its bin's.
RISKS = 1 / (1 + np.exp(-np.linspace(-8, 8, 401)))
RISK_EDGES = ((RISKS[:-1] + RISKS[1:]) / 2).tolist()
RISK_OF_UNDESIRED, RISK_OF_DESIRED = RiskHistogram(first_slot=3610), RiskHistogram(first_slot=4020)
SLOTS = 4430


class Tally(NamedTuple):
    counts: Ints

    @classmethod
    def unpack(cls, packed: Iterable[bytes]) -> Self:
        """The sum of stored tallies."""
        pairs = np.frombuffer(b"".join(packed), PAIR)
        return cls(np.bincount(pairs["slot"], pairs["count"], SLOTS).astype(np.int64))

    def pack(self) -> bytes:
        slots = self.counts.nonzero()[0]
        return _pack(zip(slots.tolist(), self.counts[slots].tolist(), strict=True))

    def total(self, count: Count) -> int:
        return int(self.counts[count])

    def share_of_predicted(self, part: Count) -> float | None:
        predicted = PROBABILITY_WIDTH.total(self.counts)
        return self.total(part) / predicted if predicted > 0 else None

    def share(self, part: Count, whole: Count) -> float | None:
        return self.total(part) / self.total(whole) if self.total(whole) > 0 else None


def packed_tally(added: Iterable[Prediction], removed: Iterable[Prediction] = ()) -> bytes:
    counts = Counter(slot for prediction in added for slot in _slots(prediction))
    counts.subtract(slot for prediction in removed for slot in _slots(prediction))
    return _pack(pair for pair in counts.items() if pair[1])


def _pack(pairs: Iterable[tuple[int, int]]) -> bytes:
    return np.array(list(pairs), PAIR).tobytes()


def _slots(prediction: Prediction) -> Iterator[int]:
    if not prediction.replayed:
        yield from _answer_slots(prediction)
    if prediction.undesired is not None:
        yield from _outcome_coverage(prediction)
        yield from _time_coverage(prediction)
        yield from _quality(prediction)


def _answer_slots(prediction: Prediction) -> Iterator[int]:
    yield Count.ALL
    if prediction.holds_undesired is not None:  # A settled outcome is no prediction, and has no uncertainty.
        yield PROBABILITY_WIDTH.slot(prediction.probability_width)
        if prediction.high:
            yield Count.HIGH
    if prediction.decision == "abstain":
        yield Count.ABSTAINED
    if prediction.remaining_low is not None and prediction.remaining_high is not None:
        yield REMAINING_WIDTH.slot(prediction.remaining_high - prediction.remaining_low)
    if prediction.undesired is not None:
        yield Count.LABELLED


def _outcome_coverage(prediction: Prediction) -> Iterator[int]:
    held = prediction.holds_undesired if prediction.undesired else prediction.holds_desired
    if held is not None:
        yield Count.UNDESIRED if prediction.undesired else Count.DESIRED
    if held:
        yield Count.UNDESIRED_COVERED if prediction.undesired else Count.DESIRED_COVERED


def _quality(prediction: Prediction) -> Iterator[int]:
    if prediction.first_of is None or prediction.probability is None:
        return
    ended_badly, decided = BY_DECISION[prediction.decision]
    yield decided
    yield (RISK_OF_UNDESIRED if prediction.undesired else RISK_OF_DESIRED).slot(prediction.probability)
    if prediction.undesired:
        yield ended_badly
    if prediction.first_of == "case":
        yield Count.JUDGED_CASES


def _time_coverage(prediction: Prediction) -> Iterator[int]:
    low, high = prediction.remaining_low, prediction.remaining_high
    if prediction.finished_at is None or prediction.asked_at is None or low is None:
        return
    if (remaining := prediction.finished_at - prediction.asked_at) >= 0:  # Else the case had already ended.
        yield Count.TIMED
        if low <= remaining <= (math.inf if high is None else high):
            yield Count.TIMED_COVERED
