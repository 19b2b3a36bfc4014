"""One trace to explain: what may change, and what makes a changed trace a counterfactual."""

from collections.abc import Collection, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from app.arrays import Bools, Ints
from app.counterfactuals.alignment import Change, Ids, align, align_around, applied
from app.counterfactuals.explanation import Options
from app.declare.rulebook import RuleBook
from app.declare.tables import Tables, padded
from app.eventlog.trace import Trace
from app.networks.manifold import Manifold
from app.predictor.answer import Answer
from app.predictor.predictor import Predictor
from app.predictor.variations import Risk


class Problem:
    """Ids are the model's; the trace's unknown activities follow them, and can be removed but not added."""

    def __init__(
        self,
        trace: Trace,
        answer: Answer,
        predictor: Predictor,
        rules: RuleBook,
        manifold: Manifold,
        controllable: Collection[str],
        options: Options,
    ) -> None:
        self.trace, self.answer, self.predictor, self.finished = trace, answer, predictor, trace.finished
        self.manifold, self.coverage, self.horizon = manifold, options.coverage, options.horizon
        self.typical = options.typical
        self.variations = predictor.vary(trace)
        self._silent = predictor.silence(trace) > 0
        self.known = len(predictor.encoding.activities)
        self.activities = tuple(dict.fromkeys((*predictor.encoding.activities, *trace.activities)))
        index = {activity: number for number, activity in enumerate(self.activities)}
        self.ids: Ids = tuple(index[activity] for activity in trace.activities)
        self.frozen = frozen_events(trace, options)
        self._movable = [activity in controllable for activity in self.activities]
        self.controllable: Bools = np.array(self._movable)

        # A rule that the frozen past has broken cannot be mended, so it blocks nothing.
        self.rules, self.tables = rules.rules, rules.tables(self.activities)
        past = np.array([self.ids[: self.frozen]], int)
        self._after_past = self.tables.run(past)[0]
        if (lost := self.tables.broken(self._after_past)).any():
            self.rules = tuple(rule for rule, broken in zip(self.rules, lost, strict=True) if not broken)
            self.tables = Tables(self.rules, self.activities)
            self._after_past = self.tables.run(past)[0]
        self._changes: dict[Ids, list[Change] | None] = {}
        self._densities: dict[Ids, float] = {}

    def permits(self, change: Change) -> bool:
        adds, removes = change.op in ("insert", "replace"), change.op in ("delete", "replace")
        return (
            min(change.at, change.at if change.source is None else change.source) >= self.frozen
            and not (adds and change.activity >= self.known)
            and self._movable[change.activity]
            and not (removes and not self._movable[self.ids[change.at]])
        )

    def changes(self, ids: Ids) -> list[Change] | None:
        """The edits that lead to `ids`; None where the limits on editing forbid it."""
        if ids not in self._changes:
            self._changes[ids] = self._align(ids)
        return self._changes[ids]

    def after(self, changes: Sequence[Change]) -> Ids:
        length = len(self.ids)
        return tuple(
            [self.ids[step] if step < length else step - length for step in applied(length, changes)]
        )

    def candidate(self, ids: Ids) -> list[int]:
        """The row that `variations` reads. Kept and moved events stay themselves."""
        changes, length = self.changes(ids), len(self.ids)
        if changes is not None:
            return applied(length, changes)
        # A forbidden variant may add an unknown activity, for which only the trace's own event can stand.
        row = applied(length, align(self.ids, ids))
        return [step if step < length + self.known else self.ids.index(step - length) for step in row]

    def distance(self, ids: Ids) -> int:
        return Levenshtein.distance(self.ids, ids)

    def as_known(self, ids: Ids) -> Ids:
        """With one id for all unknown activities, as the networks read them."""
        return ids if len(self.activities) == self.known else tuple(min(each, self.known) for each in ids)

    def named_by(self, rules: Bools) -> Ints:
        names = {activity for index in np.flatnonzero(rules) for activity in self.rules[index].activities}
        return np.flatnonzero([activity in names for activity in self.activities])

    def broken(self, variants: Sequence[Ids]) -> Bools:
        """[variant, rule]. A running case may leave rules pending."""
        futures: Ints = padded([ids[self.frozen :] for ids in variants])
        return self.tables.broken(self.tables.run(futures, self._after_past), self.finished)

    def risk(self, variants: Sequence[Ids]) -> Risk:
        return self.variations.risk(padded([self.candidate(ids) for ids in variants]), self.coverage)

    def density(self, variants: Sequence[Ids]) -> list[float]:
        """Percentiles among real traces, under the VAE."""
        if new := [ids for ids in variants if ids not in self._densities]:
            percentiles = self.manifold.density_percentile(list(map(self.as_known, new)), self.finished)
            self._densities.update(zip(new, percentiles.tolist(), strict=True))
        return [self._densities[ids] for ids in variants]

    def flips(self, risk: Risk) -> Bools:
        """A trace that is already predicted desired, but not surely so, must get on track."""
        better = risk.on_track if self.answer.predicted == "desired" else risk.desired
        return better & (risk.probability < self.answer.probability)

    def _align(self, ids: Ids) -> list[Change] | None:
        if not ids or ids[: self.frozen] != self.ids[: self.frozen]:
            return None
        changes: list[Change] | None = align(self.ids, ids, self.frozen)
        if changes and not all(map(self.permits, changes)):
            changes = align_around(self.ids, ids, self.frozen, self._movable)
        if changes is None or not all(map(self.permits, changes)):
            return None
        # A result is sent again without `as_of`, so the silence so far must pass before a step at its end.
        if self._silent and applied(len(self.ids), changes)[-1] < len(self.ids):
            return None
        added = sum(change.op in ("insert", "replace") for change in changes)
        return changes if self.finished or added <= self.horizon else None


def frozen_events(trace: Trace, options: Options) -> int:
    if options.frozen_events is None:
        return 0 if trace.finished else len(trace.events)
    return min(options.frozen_events, len(trace.events))
