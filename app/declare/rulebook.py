"""Checks a trace against rules, and tells what is violated from what is only pending."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from app.declare.columns import TraceValues
from app.declare.monitoring import RuleState, Status, verdict
from app.declare.rule import Rule, Source
from app.declare.tables import Tables
from app.eventlog.trace import Trace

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
    """`resource_column` is the log's name for an event's resource, by which conditions may ask for it."""

    def __init__(self, rules: Iterable[Rule], resource_column: str | None = None) -> None:
        self.rules, self._resource_column = tuple(rules), resource_column
        self.plain = tuple(rule for rule in self.rules if not any(rule.conditions))
        self.conditioned = tuple(rule for rule in self.rules if any(rule.conditions))
        activities = tuple(dict.fromkeys(activity for rule in self.plain for activity in rule.activities))
        self._ids = {activity: index for index, activity in enumerate(activities)}
        self._tables = self.tables(activities)

    def tables(self, activities: Sequence[str]) -> Tables:
        """With a column for each plain rule."""
        return Tables(self.plain, activities)

    def report(self, trace: Trace) -> Report:
        unmet = self._unmet_plain(trace) | self._unmet_conditioned(trace)

        def findings(status: Status) -> tuple[Finding, ...]:
            return tuple(
                Finding(rule.text, rule.sentence, rule.source, unmet[rule].position)
                for rule in self.rules
                if rule in unmet and unmet[rule].status == status
            )

        violated = findings(Status.VIOLATED)
        conforms = all(finding.source == "outcome" for finding in violated)
        return Report(conforms, len(self.rules), violated, findings(Status.PENDING))

    def broken_conditioned(self, trace: Trace) -> set[Rule]:
        """The violated rules among those that `tables` leaves out."""
        unmet = self._unmet_conditioned(trace)
        return {rule for rule in unmet if unmet[rule].status == Status.VIOLATED}

    def _unmet_conditioned(self, trace: Trace) -> dict[Rule, RuleState]:
        if not self.conditioned:
            return {}
        columns = TraceValues(trace, self._resource_column)
        verdicts = {rule: verdict(rule, columns) for rule in self.conditioned}
        return {rule: each for rule, each in verdicts.items() if each.status != Status.SATISFIED}

    def _unmet_plain(self, trace: Trace) -> dict[Rule, RuleState]:
        tables, states = self._tables, self._tables.start
        ids = np.array([self._ids.get(activity, len(self._ids)) for activity in trace.activities], int)
        survived = np.zeros(len(self.plain), int)
        for begin in range(0, len(ids), _EVENTS_AT_ONCE):
            symbols = tables.symbols(ids[begin : begin + _EVENTS_AT_ONCE])
            visited = [states := tables.advance(states, each) for each in symbols]
            survived += (~tables.broken(np.array(visited))).sum(axis=0)

        broken = tables.broken(states, trace.finished)
        return {
            self.plain[index]: RuleState(
                Status.VIOLATED if broken[index] else Status.PENDING,
                int(survived[index]) if survived[index] < len(ids) else None,
            )
            for index in np.flatnonzero(tables.broken(states, finished=True))
        }
