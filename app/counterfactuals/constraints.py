"""The Declare rules that a counterfactual must keep, checked on many variants at once."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import numpy as np

from app.arrays import Bools, Ints
from app.counterfactuals.factual import Factual
from app.counterfactuals.variant import Variant
from app.declare.rulebook import RuleBook
from app.declare.tables import Tables, padded
from app.eventlog.trace import Trace

_compiled = lru_cache(maxsize=8)(Tables)  # Nearly every request to a model has the same rules and activities.


class Constraints:
    """All rules but the `waived`. Variants number the `activities`, and all begin with the frozen `past`."""

    def __init__(
        self,
        book: RuleBook,
        waived: Collection[str],
        activities: Sequence[str],
        past: Variant,
        finished: bool,
        trace_of: Callable[[Variant], Trace],
    ) -> None:
        self._book, self._activities, self._frozen = book, activities, len(past)
        self._finished, self._trace_of = finished, trace_of
        self.plain = tuple(rule for rule in book.plain if rule.text not in waived)
        self._conditioned = tuple(rule for rule in book.conditioned if rule.text not in waived)
        self.rules = self.plain + self._conditioned
        self._tables = _compiled(self.plain, tuple(activities))
        self._after_past = self._tables.run(np.array([past], int))[0]

    def broken(self, variants: Sequence[Variant]) -> Bools:
        """[variant, rule]. A running case may leave rules pending."""
        futures = padded([variant[self._frozen :] for variant in variants])
        plain = self._tables.broken(self._tables.run(futures, self._after_past), self._finished)
        if not self._conditioned:
            return plain
        # Conditions read attributes and times, so these rules need each variant as a whole trace.
        violated = (self._book.broken_conditioned(self._trace_of(variant)) for variant in variants)
        conditioned = np.array([[rule in each for rule in self._conditioned] for each in violated], bool)
        return np.hstack([plain, conditioned.reshape(len(variants), len(self._conditioned))])

    def named_by(self, rules: Bools) -> Ints:
        """The activities of the rules that are marked."""
        names = {activity for index in np.flatnonzero(rules) for activity in self.rules[index].activities}
        return np.flatnonzero([activity in names for activity in self._activities])


def beyond_mending(book: RuleBook, factual: Factual, frozen: int, controllable: set[str]) -> set[str]:
    """The rules that were broken by what cannot change. They are reported, and block nothing."""
    trace = factual.trace
    past = trace if factual.running and frozen == len(trace.events) else trace.prefix(frozen)
    broken = {finding.rule for finding in book.report(past).violated}
    if factual.in_hindsight:
        fixed = {rule.text for rule in book.rules if controllable.isdisjoint(rule.activities)}
        broken |= {finding.rule for finding in book.report(trace).violated} & fixed
    return broken
