"""Checks a trace against rules, and tells what is violated from what is only pending."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from app.declare.rule import Rule, Source
from app.declare.tables import Tables

_EVENTS_AT_ONCE = 256


class Finding(NamedTuple):
    rule: str
    sentence: str
    source: Source
    position: int | None
    """The event that broke the rule; None where something is missing instead."""


class Report(NamedTuple):
    conforms: bool
    """Ignores outcome rules, which describe good endings, not lawful ones."""
    checked: int
    violated: tuple[Finding, ...]
    pending: tuple[Finding, ...]


class RuleBook:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)
        self.activities = tuple(
            dict.fromkeys(activity for rule in self.rules for activity in rule.activities)
        )
        self._ids = {activity: index for index, activity in enumerate(self.activities)}
        self._tables = self.tables(self.activities)

    def tables(self, activities: Sequence[str]) -> Tables:
        return Tables(self.rules, activities)

    def check(self, activities: Sequence[str], finished: bool) -> Report:
        tables, states = self._tables, self._tables.start
        ids = np.array([self._ids.get(activity, len(self._ids)) for activity in activities], int)
        survived = np.zeros(len(self.rules), int)
        for begin in range(0, len(ids), _EVENTS_AT_ONCE):
            symbols = tables.symbols(ids[begin : begin + _EVENTS_AT_ONCE])
            visited = [states := tables.advance(states, each) for each in symbols]
            survived += (~tables.broken(np.array(visited))).sum(axis=0)

        broken = tables.broken(states, finished)
        violated: list[Finding] = []
        pending: list[Finding] = []
        for index in np.flatnonzero(tables.broken(states, finished=True)):
            rule = self.rules[index]
            position = int(survived[index]) if survived[index] < len(ids) else None
            (violated if broken[index] else pending).append(
                Finding(rule.text, rule.sentence, rule.source, position)
            )
        conforms = all(finding.source == "outcome" for finding in violated)
        return Report(conforms, len(self.rules), tuple(violated), tuple(pending))
