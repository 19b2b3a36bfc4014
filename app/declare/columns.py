"""A trace as conditions read it, indexed so that one look-up finds all the events that meet a comparison.

A set of events is an int, with one bit for each position.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, reduce
from itertools import accumulate
from operator import and_, or_

from app.declare.expressions import Attribute, Comparable, Comparison, Expression, Role, Window, comparable
from app.eventlog.headers import plain
from app.eventlog.trace import Trace

Events = int
EVERY, NONE = -1, 0
Selector = Callable[[int], Events]
"""From one event's position to the events that go with it."""

RESOURCE_NAMES, ACTIVITY_NAME = ("resource", "org:resource"), "concept:name"

_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Seconds since the epoch are floats, so two times that are a whole window apart may differ by a hair more.
_ROUNDING = 5e-7


def positions(events: Events) -> Iterator[int]:
    return (position for position, bit in enumerate(reversed(f"{events:b}")) if bit == "1")


class EventValues:
    """One attribute's value at each event. Where it is missing, no comparison holds."""

    def __init__(self, values: Sequence[Comparable | None]) -> None:
        self.values = values
        self._holding: dict[Comparable, Events] = defaultdict(int)
        for position, value in enumerate(values):
            if value is not None:
                self._holding[value] |= 1 << position
        self._present = reduce(or_, self._holding.values(), NONE)

    def where(self, operator: str, value: Comparable | None) -> Events:
        if value is None:
            return NONE
        if operator in ("=", "!="):
            equal = self._holding.get(value, NONE)
            return equal if operator == "=" else self._present ^ equal
        if isinstance(value, str):
            return NONE
        numbers, below = self._ranked
        lower = below[(bisect_left if operator in ("<", ">=") else bisect_right)(numbers, value)]
        return lower if operator in ("<", "<=") else below[-1] ^ lower

    @cached_property
    def _ranked(self) -> tuple[list[Decimal], list[Events]]:
        """The numbers in order, and the events that hold a smaller one than each."""
        numbers = sorted(value for value in self._holding if isinstance(value, Decimal))
        return numbers, list(accumulate((self._holding[number] for number in numbers), or_, initial=NONE))


class TraceValues:
    def __init__(self, trace: Trace, resource_column: str | None = None) -> None:
        self.trace = trace
        self._resource_names = {*RESOURCE_NAMES, resource_column}
        self._activities = EventValues(trace.activities)
        self._times = [event.timestamp or 0.0 for event in trace.events]
        self._columns: dict[str, EventValues] = {}

    def of(self, activity: str) -> Events:
        return self._activities.where("=", activity)

    def meeting(self, expression: Expression, role: Role) -> Events:
        """For an expression that reads this role alone."""
        return self.selector(expression, role)(0)

    def selector(self, expression: Expression, role: Role) -> Selector:
        """The events that meet the expression in `role`, given the event that has the other role."""
        if isinstance(expression, Comparison):
            return self._comparing(expression, role)
        parts = [self.selector(part, role) for part in expression.parts]
        if expression.word == "not":
            return lambda given: ~parts[0](given)
        join, start = (and_, EVERY) if expression.word == "and" else (or_, NONE)
        return lambda given: reduce(join, [part(given) for part in parts], start)

    def within(self, window: Window) -> Selector:
        """The events that lie that far from the given one, on either side."""
        (low, high), times = window.seconds, self._times

        def between(begin: float, end: float) -> Events:
            return (1 << bisect_right(times, end + _ROUNDING)) - (1 << bisect_left(times, begin - _ROUNDING))

        return lambda at: (
            between(times[at] - high, times[at] - low) | between(times[at] + low, times[at] + high)
        )

    def has_run_out(self, window: Window, since: int) -> bool:
        now = max(self._times[-1], self.trace.as_of or self._times[-1])
        return now > self._times[since] + window.seconds[1] + _ROUNDING

    def _comparing(self, comparison: Comparison, role: Role) -> Selector:
        left, operator, right = comparison
        if isinstance(right, Attribute) and right.role != left.role:
            if right.role == role:
                left, operator, right = right, _MIRRORED[operator], left
            column, others = self._column(left.name), self._column(right.name).values
            return lambda given: column.where(operator, others[given])
        events = self._on_one_event(comparison)
        if left.role == role:
            return lambda given: events
        return lambda given: EVERY if events >> given & 1 else NONE

    def _on_one_event(self, comparison: Comparison) -> Events:
        left, operator, right = comparison
        column = self._column(left.name)
        if isinstance(right, Attribute):
            others = enumerate(self._column(right.name).values)
            return sum(column.where(operator, other) & 1 << position for position, other in others)
        return reduce(and_ if operator == "!=" else or_, (column.where(operator, value) for value in right))

    def _column(self, name: str) -> EventValues:
        if name not in self._columns:
            self._columns[name] = EventValues(list(self._values(name)))
        return self._columns[name]

    def _values(self, name: str) -> Iterator[Comparable | None]:
        """An attribute holds until it is sent again. A resource and an activity are their event's alone."""
        bare, is_resource = plain(name), name in self._resource_names
        sent = self.trace.attributes.get(name, self.trace.attributes.get(bare))
        latest = None if sent is None else comparable(sent)
        for event in self.trace.events:
            if (sent := event.attributes.get(name, event.attributes.get(bare))) is not None:
                latest = comparable(sent)
            own = event.activity if name == ACTIVITY_NAME else event.resource if is_resource else None
            yield latest if own is None else comparable(own)
