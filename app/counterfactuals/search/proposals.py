"""The edits worth trying on a trace, each placed where real cases show such a step."""

from collections.abc import Iterator

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.counterfactuals.search.costs import CostModel
from app.counterfactuals.variant import Variant

MOST_PLACES = 160
LONGEST_BLOCK = 10
LOG_ODDS_WEIGHT = 0.3
"""How much a unit of an activity's log odds counts, where an unseen transition counts 1."""


class Proposals:
    """Each kind of edit offers its `quota` best. Gap p lies before event p."""

    def __init__(self, costs: CostModel, variant: Variant, quota: int) -> None:
        space, statistics = costs.space, costs.space.statistics
        self._space, self._statistics, self._variant, self._quota = space, statistics, variant, quota
        (self._with_edges,) = statistics.with_edges([variant], space.finished)
        self._rarity = costs.rarity
        self._weight = LOG_ODDS_WEIGHT * statistics.padded_log_odds[self._with_edges[1:-1]]
        self._movable = space.controllable[list(variant)] & (np.arange(len(variant)) >= space.frozen)
        # Running totals, so that any stretch of the trace is one subtraction.
        self._rarity_until = _running_total(self._rarity[self._with_edges[:-1], self._with_edges[1:]])
        self._weight_until = _running_total(self._weight)
        self._addable = space.addable
        self._events = self._thinned(np.flatnonzero(self._movable))
        self._gaps = np.append(self._thinned(np.arange(space.frozen, len(variant))), len(variant))

    def __iter__(self) -> Iterator[Variant]:
        yield from self._insertions(self._addable, places=2 if len(self._addable) > 8 else 4)
        if len(self._events):
            for kind in (self._deletions, self._whole_activities, self._replacements, self._moves):
                yield from kind()

    def mending(self, activities: Ints) -> Iterator[Variant]:
        """Every way to add, drop or move one step of the activities that broken rules name."""
        variant = self._variant
        yield from self._insertions(np.intersect1d(activities, self._addable), places=8)
        for at in np.flatnonzero(self._movable & np.isin(variant, activities))[: self._quota].tolist():
            yield variant[:at] + variant[at + 1 :]
            gaps = np.argsort(
                self._between(self._gaps, self._gaps, self._with_edges[[at + 1]])[:, 0], kind="stable"
            )
            yield from (_moved(variant, at, gap) for gap in self._gaps[gaps[:4]].tolist())

    def _insertions(self, activities: Ints, places: int) -> Iterator[Variant]:
        for gap, activity in self._best_places(self._gaps, self._gaps, activities, places):
            yield (*self._variant[:gap], activity, *self._variant[gap:])

    def _replacements(self) -> Iterator[Variant]:
        for at, activity in self._best_places(self._events, self._events + 1, self._addable, places=1):
            yield (*self._variant[:at], activity, *self._variant[at + 1 :])

    def _deletions(self) -> Iterator[Variant]:
        """Single events, and blocks after which the trace goes on in a way that real cases do."""
        starts = self._events[:, None]
        stops = np.minimum(starts + np.arange(1, LONGEST_BLOCK + 1), len(self._variant))
        fixed = _running_total(~self._movable)
        score = self._rarity[self._with_edges[starts], self._with_edges[stops + 1]] - self._saved_by_cutting(
            starts, stops
        )
        score += (stops - starts) / 2
        score[fixed[stops] > fixed[starts]] = np.inf
        for offset, part in ((0, score[:, :1]), (1, score[:, 1:])):
            for row, column in self._best(part, self._quota // (1 + offset)):
                yield self._variant[: starts[row, 0]] + self._variant[stops[row, column + offset] :]

    def _whole_activities(self) -> Iterator[Variant]:
        """Without the activities that raise the risk most: each alone, and ever more of them."""
        variant, frozen = self._variant, self._space.frozen
        order = self._events[np.argsort(-self._weight[self._events], kind="stable")].tolist()
        worst = list(dict.fromkeys(variant[at] for at in order if self._weight[at] > 0))[: self._quota // 2]
        for count, activity in enumerate(worst, start=1):
            for dropped in ({activity}, set(worst[:count])):
                yield (*variant[:frozen], *(each for each in variant[frozen:] if each not in dropped))

    def _moves(self) -> Iterator[Variant]:
        """Swaps with the next event, and each event to the other place that suits it best."""
        events, gaps = self._events, self._gaps
        score = self._between(gaps, gaps, self._with_edges[events + 1]).T
        score += self._rarity[self._with_edges[events], self._with_edges[events + 2]][:, None]
        offset = gaps - events[:, None]
        far = np.where((offset < -1) | (offset > 2), score, np.inf)
        far[np.arange(len(gaps)) != far.argmin(axis=1)[:, None]] = np.inf
        for part in (np.where((offset == 2) | (offset == -1), score, np.inf), far):
            yield from (
                _moved(self._variant, events[row], gaps[column])
                for row, column in self._best(part, self._quota)
            )

    def _best_places(self, starts: Ints, stops: Ints, activities: Ints, places: int) -> list[tuple[int, int]]:
        """(start, activity): an activity's best place comes before any other's second best."""
        score = self._between(starts, stops, activities)
        rows, best = _lowest(score, places)
        best += LOG_ODDS_WEIGHT * self._statistics.padded_log_odds[activities]
        chosen = self._best(best + np.arange(len(rows))[:, None] / 2, self._quota * min(places, 2))
        return [(int(starts[rows[rank, column]]), int(activities[column])) for rank, column in chosen]

    def _between(self, starts: Ints, stops: Ints, activities: Ints) -> Floats:
        """[place, activity]: how much worse the trace gets with it in place of events start to stop."""
        before, after = self._with_edges[starts, None], self._with_edges[stops + 1, None]
        rarity: Floats = self._rarity[before, activities] + self._rarity[activities, after]
        return rarity - self._saved_by_cutting(starts, stops)[:, None]

    def _saved_by_cutting(self, starts: Ints, stops: Ints) -> Floats:
        """The rarity and the weights that go when the events from start to stop are cut out."""
        rarity = self._rarity_until[stops + 1] - self._rarity_until[starts]
        return np.asarray(rarity + self._weight_until[stops] - self._weight_until[starts])

    def _thinned(self, places: Ints) -> Ints:
        """Of a long trace, the latest places and those that raise the risk most."""
        if len(places) <= MOST_PLACES:
            return places
        half = MOST_PLACES // 2
        return np.union1d(places[-half:], places[np.argsort(-self._weight[places], kind="stable")[:half]])

    @staticmethod
    def _best(score: Floats, count: int) -> list[tuple[int, int]]:
        flat = score.ravel()
        order = np.argsort(flat, kind="stable")[:count]
        return [divmod(index, score.shape[1]) for index in order[flat[order] < np.inf].tolist()]


def _lowest(score: Floats, count: int) -> tuple[Ints, Floats]:
    """The rows of each column's few lowest scores, and those scores. Sorting takes far longer."""
    left, columns, rows = score.copy(), np.arange(score.shape[1]), []
    for _ in range(min(count, len(score))):
        rows.append(left.argmin(axis=0))
        left[rows[-1], columns] = np.inf
    return np.array(rows), score[rows, columns]


def _running_total(values: Floats | Bools) -> Floats:
    totals = np.zeros(len(values) + 1)
    values.cumsum(out=totals[1:])
    return totals


def _moved(variant: Variant, at: int, gap: int) -> Variant:
    if gap <= at:
        return (*variant[:gap], variant[at], *variant[gap:at], *variant[at + 1 :])
    return (*variant[:at], *variant[at + 1 : gap], variant[at], *variant[gap:])
