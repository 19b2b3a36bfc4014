"""The edits worth trying on a trace, each placed where real cases show such a step."""

from collections.abc import Iterator

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.counterfactuals.alignment import Ids
from app.counterfactuals.search.appraisal import Appraiser

MOST_PLACES = 160
LONGEST_BLOCK = 10
LEAN = 0.3
"""How much a unit of an activity's lean counts against an odd step."""


class Proposals:
    """Each kind of edit offers its `quota` best. Gap p lies before event p."""

    def __init__(self, appraiser: Appraiser, ids: Ids, quota: int) -> None:
        problem, experience = appraiser.problem, appraiser.experience
        self._problem, self._experience, self._ids, self._quota = problem, experience, ids, quota
        (self._framed,) = experience.framed([ids], problem.finished)
        self._odd = appraiser.oddness
        self._lean = LEAN * experience.leaning[self._framed[1:-1]]
        self._movable = problem.controllable[list(ids)] & (np.arange(len(ids)) >= problem.frozen)
        # Running totals, so that any stretch of the trace is one subtraction.
        self._odd_until = _running_total(self._odd[self._framed[:-1], self._framed[1:]])
        self._lean_until = _running_total(self._lean)
        self._addable = np.flatnonzero(problem.controllable[: problem.known])
        self._events = self._thinned(np.flatnonzero(self._movable))
        self._gaps = np.append(self._thinned(np.arange(problem.frozen, len(ids))), len(ids))

    def __iter__(self) -> Iterator[Ids]:
        yield from self._insertions(self._addable, places=2 if len(self._addable) > 8 else 4)
        if len(self._events):
            for kind in (self._deletions, self._purges, self._replacements, self._moves):
                yield from kind()

    def mending(self, activities: Ints) -> Iterator[Ids]:
        """Every way to add, drop or move one step of the activities that broken rules name."""
        ids = self._ids
        yield from self._insertions(np.intersect1d(activities, self._addable), places=8)
        for at in np.flatnonzero(self._movable & np.isin(ids, activities))[: self._quota].tolist():
            yield ids[:at] + ids[at + 1 :]
            gaps = np.argsort(
                self._between(self._gaps, self._gaps, self._framed[[at + 1]])[:, 0], kind="stable"
            )
            yield from (_moved(ids, at, gap) for gap in self._gaps[gaps[:4]].tolist())

    def _insertions(self, activities: Ints, places: int) -> Iterator[Ids]:
        for gap, activity in self._best_places(self._gaps, self._gaps, activities, places):
            yield (*self._ids[:gap], activity, *self._ids[gap:])

    def _replacements(self) -> Iterator[Ids]:
        for at, activity in self._best_places(self._events, self._events + 1, self._addable, places=1):
            yield (*self._ids[:at], activity, *self._ids[at + 1 :])

    def _deletions(self) -> Iterator[Ids]:
        """Single events, and blocks after which the trace goes on in a way that real cases do."""
        starts = self._events[:, None]
        stops = np.minimum(starts + np.arange(1, LONGEST_BLOCK + 1), len(self._ids))
        fixed = _running_total(~self._movable)
        score = self._odd[self._framed[starts], self._framed[stops + 1]] - self._relief(starts, stops)
        score += (stops - starts) / 2
        score[fixed[stops] > fixed[starts]] = np.inf
        for offset, part in ((0, score[:, :1]), (1, score[:, 1:])):
            for row, column in self._best(part, self._quota // (1 + offset)):
                yield self._ids[: starts[row, 0]] + self._ids[stops[row, column + offset] :]

    def _purges(self) -> Iterator[Ids]:
        """Without the activities that lean most to the bad outcome: each alone, and ever more of them."""
        ids, frozen = self._ids, self._problem.frozen
        order = self._events[np.argsort(-self._lean[self._events], kind="stable")].tolist()
        worst = list(dict.fromkeys(ids[at] for at in order if self._lean[at] > 0))[: self._quota // 2]
        for count, activity in enumerate(worst, start=1):
            for dropped in ({activity}, set(worst[:count])):
                yield (*ids[:frozen], *(each for each in ids[frozen:] if each not in dropped))

    def _moves(self) -> Iterator[Ids]:
        """Swaps with the next event, and each event to the other place that suits it best."""
        events, gaps = self._events, self._gaps
        score = self._between(gaps, gaps, self._framed[events + 1]).T
        score += self._odd[self._framed[events], self._framed[events + 2]][:, None]
        offset = gaps - events[:, None]
        far = np.where((offset < -1) | (offset > 2), score, np.inf)
        far[np.arange(len(gaps)) != far.argmin(axis=1)[:, None]] = np.inf
        for part in (np.where((offset == 2) | (offset == -1), score, np.inf), far):
            yield from (
                _moved(self._ids, events[row], gaps[column]) for row, column in self._best(part, self._quota)
            )

    def _best_places(self, starts: Ints, stops: Ints, activities: Ints, places: int) -> list[tuple[int, int]]:
        """(start, activity): an activity's best place comes before any other's second best."""
        score = self._between(starts, stops, activities)
        rows = np.argsort(score, axis=0, kind="stable")[:places]
        best = score[rows, np.arange(len(activities))] + LEAN * self._experience.leaning[activities]
        chosen = self._best(best + np.arange(len(rows))[:, None] / 2, self._quota * min(places, 2))
        return [(int(starts[rows[rank, column]]), int(activities[column])) for rank, column in chosen]

    def _between(self, starts: Ints, stops: Ints, activities: Ints) -> Floats:
        """[place, activity]: how much worse the trace gets with it in place of events start to stop."""
        before, after = self._framed[starts, None], self._framed[stops + 1, None]
        odd: Floats = self._odd[before, activities] + self._odd[activities, after]
        return odd - self._relief(starts, stops)[:, None]

    def _relief(self, starts: Ints, stops: Ints) -> Floats:
        """The odd steps and the lean that go when the events from start to stop are cut out."""
        odd = self._odd_until[stops + 1] - self._odd_until[starts]
        return np.asarray(odd + self._lean_until[stops] - self._lean_until[starts])

    def _thinned(self, places: Ints) -> Ints:
        """Of a long trace, the latest places and those that lean most."""
        if len(places) <= MOST_PLACES:
            return places
        half = MOST_PLACES // 2
        return np.union1d(places[-half:], places[np.argsort(-self._lean[places], kind="stable")[:half]])

    @staticmethod
    def _best(score: Floats, count: int) -> list[tuple[int, int]]:
        flat = score.ravel()
        order = np.argsort(flat, kind="stable")[:count]
        return [divmod(index, score.shape[1]) for index in order[flat[order] < np.inf].tolist()]


def _running_total(values: Floats | Bools) -> Floats:
    totals = np.zeros(len(values) + 1)
    values.cumsum(out=totals[1:])
    return totals


def _moved(ids: Ids, at: int, gap: int) -> Ids:
    if gap <= at:
        return (*ids[:gap], ids[at], *ids[gap:at], *ids[at + 1 :])
    return (*ids[:at], *ids[at + 1 : gap], ids[at], *ids[gap:])
