"""Which options would break a rule that the case has kept so far."""

from collections.abc import Sequence

import numpy as np

from app.arrays import Bools
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.declare.tables import padded
from app.eventlog.trace import Trace
from app.networks.encoding import Encoding
from app.recommendations.menu import Menu


class Permissions:
    """Outcome rules describe good endings, not lawful ones, so they forbid nothing."""

    def __init__(
        self, rules: Sequence[Rule], resource_column: str | None, encoding: Encoding, menu: Menu
    ) -> None:
        self._book = RuleBook((rule for rule in rules if rule.source != "outcome"), resource_column)
        self._encoding, self._tables = encoding, self._book.tables(encoding.activities)
        # Waiting is an event with no name, which stands for any step that no rule mentions.
        self._events = [menu.event(option) for option in menu.options]
        self._symbols = self._tables.symbols(
            np.array(encoding.ids_of(each.activity for each in self._events), int)
        )

    def among(self, traces: Sequence[Trace], candidates: Bools) -> Bools:
        """[trace, option]: the candidates that the rules allow."""
        tables = self._tables
        now = tables.run(padded([self._encoding.ids_of(trace.activities) for trace in traces]))[:, None]
        breaks = tables.broken(tables.advance(now, self._symbols)) & ~tables.broken(now)
        allowed: Bools = candidates & ~breaks.any(axis=2)
        for trace, own in zip(traces, allowed, strict=True) if self._book.conditioned else ():
            broken = self._book.broken_conditioned(trace)
            for option in np.flatnonzero(own).tolist():
                own[option] = self._book.broken_conditioned(self._extended(trace, option)) <= broken
        return allowed

    def _extended(self, trace: Trace, option: int) -> Trace:
        now = (trace.as_of or trace.events[-1].timestamp) if trace.timed else None
        return trace._replace(events=(*trace.events, self._events[option]._replace(timestamp=now)))
