"""One trace to explain: what may change, and what makes a changed trace a counterfactual."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from app.arrays import Bools, Ints
from app.counterfactuals.actions import Controllable
from app.counterfactuals.alignment import align, align_around
from app.counterfactuals.constraints import Constraints, beyond_mending
from app.counterfactuals.edits import Edit, Effect, apply_all
from app.counterfactuals.explanation import Options
from app.counterfactuals.factual import Factual
from app.counterfactuals.log_statistics import EDGE, LogStatistics
from app.counterfactuals.variant import Variant
from app.counterfactuals.variations import Risk, Variations
from app.declare.rulebook import RuleBook
from app.declare.tables import padded
from app.eventlog.trace import Trace
from app.networks.manifold import Manifold
from app.prediction.predictor import Predictor


class SearchSpace:
    """The variants that a trace may become, for both methods.

    Activities are numbered as the model numbers them. Those of the trace that the model does not know come
    after them, and can be removed but not added.
    """

    def __init__(
        self,
        factual: Factual,
        predictor: Predictor,
        rules: RuleBook,
        manifold: Manifold,
        statistics: LogStatistics,
        controllable: Controllable,
        options: Options,
    ) -> None:
        trace = factual.trace
        self.factual, self.answer, self.finished = factual, factual.answer, trace.finished
        self.predictor, self.statistics = predictor, statistics
        self.manifold, self.coverage, self.horizon = manifold, options.coverage, options.horizon
        self.typical = options.typical
        # What is offered as a course for a running case must be short, and possible at every step.
        # `typical` is exempt, since it mends a whole trace, one unseen transition after another.
        self.as_advice = not (trace.finished or options.typical)
        self.variations = Variations(predictor, trace)
        self._silent = predictor.silence(trace) > 0
        self.known = len(predictor.encoding.activities)
        self.activities = tuple(dict.fromkeys((*predictor.encoding.activities, *trace.activities)))
        self._numbers = {activity: number for number, activity in enumerate(self.activities)}
        self._own = trace.activities
        self.variant: Variant = tuple(self._numbers[activity] for activity in self._own)
        self.frozen = frozen_events(factual, options)
        self._controllable, self.listed = controllable.activities, controllable.listed
        self.controllable: Bools = np.array([activity in self._controllable for activity in self.activities])
        waived = beyond_mending(rules, factual, self.frozen, self._controllable)
        self.constraints = Constraints(
            rules, waived, self.activities, self.variant[: self.frozen], self.finished, self.trace_of
        )
        self._edits: dict[Variant, list[Edit] | None] = {}
        self._effects: dict[Variant, frozenset[Effect]] = {}
        self._densities: dict[Variant, float] = {}

    @property
    def addable(self) -> Ints:
        return np.flatnonzero(self.controllable[: self.known])

    def possible_next(self) -> list[int]:
        """The addable activities that some training case takes directly after the trace's last."""
        return [
            each for each in self.addable.tolist() if (self.variant[-1], each) in self.statistics.transitions
        ]

    def names(self, variant: Variant) -> tuple[str, ...]:
        return tuple([self.activities[number] for number in variant])

    def permits(self, edit: Edit) -> bool:
        return (
            min(edit.position, edit.place) >= self.frozen
            and edit.activities <= self._controllable
            and (edit.added is None or self._numbers[edit.added] < self.known)
        )

    def touches_give_away(self, edit: Edit) -> bool:
        return any(self._numbers[activity] in self.statistics.give_aways for activity in edit.activities)

    def edits(self, variant: Variant) -> list[Edit] | None:
        """The edits that lead to the variant; None where the limits on editing forbid it."""
        if variant not in self._edits:
            self._edits[variant] = self._align(variant)
        return self._edits[variant]

    def effects(self, variant: Variant) -> frozenset[Effect]:
        if variant not in self._effects:
            edits = self.edits(variant) or []
            self._effects[variant] = frozenset(effect for edit in edits for effect in edit.effects)
        return self._effects[variant]

    def after(self, edits: Iterable[Edit]) -> Variant:
        steps = apply_all(edits, len(self.variant))
        return tuple([self._numbers[step] if isinstance(step, str) else self.variant[step] for step in steps])

    def toward(self, variant: Variant) -> Variant:
        """As much of the way to the variant as the limits on editing allow."""
        # A training variant may hold an activity too rare for the model, which is never added.
        names = (*self.activities, "")
        return self.after(filter(self.permits, align(self._own, [names[number] for number in variant])))

    def candidate(self, variant: Variant) -> list[int]:
        """The row that `variations` reads. Kept and moved events stay themselves."""
        if (edits := self.edits(variant)) is None:
            edits = align(self._own, self.names(variant))
        steps = apply_all(edits, len(self.variant))
        return [self._new_step(step) if isinstance(step, str) else step for step in steps]

    def trace_of(self, variant: Variant) -> Trace:
        return self.variations.trace(self.candidate(variant))

    def distance(self, variant: Variant) -> int:
        return Levenshtein.distance(self.variant, variant)

    def as_known(self, variant: Variant) -> Variant:
        """With one id for all unknown activities, as the networks read them."""
        return (
            variant
            if len(self.activities) == self.known
            else tuple(min(each, self.known) for each in variant)
        )

    def risk(self, variants: Sequence[Variant]) -> Risk:
        return self.variations.risk(padded([self.candidate(variant) for variant in variants]), self.coverage)

    def density(self, variants: Sequence[Variant]) -> list[float]:
        """Percentiles among real traces, under the VAE."""
        if new := [variant for variant in variants if variant not in self._densities]:
            percentiles = self.manifold.density_percentile(list(map(self.as_known, new)), self.finished)
            self._densities.update(zip(new, percentiles.tolist(), strict=True))
        return [self._densities[variant] for variant in variants]

    def flips(self, risk: Risk) -> Bools:
        """A trace that is already predicted desired, but not surely so, must get on track."""
        better = risk.on_track if self.answer.predicted == "desired" else risk.desired
        return better & (risk.probability < self.answer.probability)

    def _new_step(self, activity: str) -> int:
        """A forbidden variant may add an unknown activity, for which only the trace's own event can stand."""
        number = self._numbers[activity]
        return len(self.variant) + number if number < self.known else self.variant.index(number)

    def _align(self, variant: Variant) -> list[Edit] | None:
        if not variant or variant[: self.frozen] != self.variant[: self.frozen]:
            return None
        names = self.names(variant)
        edits = align(self._own, names, self.frozen)
        if not all(map(self.permits, edits)):
            around = align_around(self._own, names, self.frozen, self._controllable)
            if around is None or not all(map(self.permits, around)):
                return None
            edits = around
        # A result is sent again without `as_of`, so the silence so far must pass before a step at its end.
        if self._silent and isinstance(apply_all(edits, len(self.variant))[-1], int):
            return None
        return None if self.as_advice and not self._is_advisable(variant, edits) else edits

    def _is_advisable(self, variant: Variant, edits: Sequence[Edit]) -> bool:
        added = [self._numbers[edit.added] for edit in edits if edit.added is not None]
        return not (
            len(added) > self.horizon
            or any(self._repeats_too_often(variant, activity) for activity in added)
            or self._makes_unseen_transition(variant, edits)
            or (not self.listed and any(self._must_stay(variant, edit) for edit in edits if edit.removed))
        )

    def _must_stay(self, variant: Variant, removal: Edit) -> bool:
        """No case skips its registration, and leaving out a test would only hide what it found."""
        activity = self.variant[removal.position]
        skipped = activity in self.statistics.mandatory and activity not in variant
        return skipped or removal.position in self._informative

    @cached_property
    def _informative(self) -> set[int]:
        """The events that give one of the model's attributes a new value."""
        trace, features = self.factual.trace, self.predictor.encoding.attribute_columns
        known, positions = dict(trace.attributes), set()
        for position, event in enumerate(trace.events):
            if any(name in features and value != known.get(name) for name, value in event.attributes.items()):
                positions.add(position)
            known |= event.attributes
        return positions

    def _repeats_too_often(self, variant: Variant, activity: int) -> bool:
        """The model has learnt that the step helps, but not that it stops helping."""
        most = max(self.statistics.most_repeats[activity], self.variant.count(activity))
        return variant.count(activity) > most

    def _makes_unseen_transition(self, variant: Variant, edits: Sequence[Edit]) -> bool:
        """Two events that were neighbours in the trace did happen, so they may stay neighbours."""
        steps = apply_all(edits, len(self.variant))
        activities, origins = (EDGE, *variant)[self.frozen :], (-1, *steps)[self.frozen :]
        return any(
            transition not in self.statistics.transitions and (isinstance(first, str) or second != first + 1)
            for transition, (first, second) in zip(pairwise(activities), pairwise(origins), strict=True)
        )


def frozen_events(factual: Factual, options: Options) -> int:
    length = len(factual.trace.events)
    if options.frozen_events is None:
        return length if factual.running else 0
    return min(options.frozen_events, length)
