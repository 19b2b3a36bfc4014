"""Judges a rule with conditions. They choose the events that count, and the template's monitor does the rest.

Which events are targets may differ from one activation to the next, so each activation is judged alone.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from app.declare.automaton import OTHER, A, B
from app.declare.columns import EVERY, NONE, Events, Selector, TraceValues, positions
from app.declare.expressions import ROLES, Junction, Role, conjuncts, roles
from app.declare.rule import Rule
from app.declare.templates import BROKEN, TEMPLATES, Relation


class Status(IntEnum):
    SATISFIED = 0
    PENDING = 1
    VIOLATED = 2


class RuleState(NamedTuple):
    status: Status
    position: int | None = None
    """The event that broke the rule; None where something is missing instead."""


SATISFIED = RuleState(Status.SATISFIED)
Letter = tuple[int, bool, bool]
"""A position, and whether the event there is an activation and a target."""


def verdict(rule: Rule, columns: TraceValues) -> RuleState:
    judge = _relating if TEMPLATES[rule.template].relations else _counting
    window = rule.conditions.parsed().window
    if window is None:
        return judge(rule, columns, lambda at: EVERY)
    if columns.trace.timed:
        return judge(rule, columns, columns.within(window))
    # Unknown times are not held against a trace: every event may be in the window, or none.
    inside, outside = judge(rule, columns, lambda at: EVERY), judge(rule, columns, lambda at: NONE)
    return outside if outside.status < inside.status else inside


def _counting(rule: Rule, columns: TraceValues, in_window: Selector) -> RuleState:
    """For the templates without targets, whose window opens at the case's first event."""
    counted = columns.meeting(rule.conditions.parsed().activation, "A") & in_window(0)
    symbols = [OTHER] * len(columns.trace.events)
    for activity, symbol in zip(dict.fromkeys(rule.activities), (A, B), strict=False):
        for position in positions(columns.of(activity) & counted):
            symbols[position] = symbol
    transitions, accepting, dead = (table.tolist() for table in rule.automaton)
    state = 0
    for position, symbol in enumerate(symbols):
        if dead[state := transitions[state][symbol]]:
            return RuleState(Status.VIOLATED, position)
    return SATISFIED if accepting[state] else _unmet(rule, columns, since=0)


def _relating(rule: Rule, columns: TraceValues, in_window: Selector) -> RuleState:
    verdicts = []
    for relation, role in zip(TEMPLATES[rule.template].relations, ROLES, strict=False):
        activations, targets_of = _pairing(rule, columns, relation, role)
        for at in positions(activations):
            letters = _excerpt(
                relation, at, activations, targets_of(at) & in_window(at), len(columns.trace.events)
            )
            verdicts.append(_monitor(relation, at, letters) or _unmet(rule, columns, since=at))
    breaks = [each.position for each in verdicts if each.position is not None]
    return RuleState(
        max((each.status for each in verdicts), default=Status.SATISFIED), min(breaks, default=None)
    )


def _pairing(rule: Rule, columns: TraceValues, relation: Relation, role: Role) -> tuple[Events, Selector]:
    """The activations, and the targets of each. In a second relation, T activates and A answers."""
    activation, target, _ = rule.conditions.parsed()
    own, other = (
        columns.of(rule.activities[each]) for each in (relation.activating, 1 - relation.activating)
    )
    if role == "A":
        matching = columns.selector(target, "T")
    else:
        matching = columns.selector(Junction("and", (activation, target)), "A")
        activation = Junction("and", tuple(part for part in conjuncts(target) if roles(part) == {"T"}))
    return own & columns.meeting(activation, role), lambda at: other & matching(at)


def _excerpt(
    relation: Relation, at: int, activations: Events, targets: Events, length: int
) -> Iterator[Letter]:
    """All that a monitor needs to judge one activation, however long the trace is.

    That is its nearest target, and whether other events, or another activation, lie between the two.
    """
    earlier = (1 << at) - 1
    if relation.targets != "after" and targets & earlier:
        target = (targets & earlier).bit_length() - 1
        yield target, False, True
        if target + 1 < at:
            yield target + 1, False, False
        if (previous := (activations & earlier).bit_length() - 1) > target:
            yield previous, True, False
    yield at, True, bool(targets >> at & 1)
    if relation.targets != "before":
        target = _next(targets, at, length)
        if at + 1 < target:
            yield at + 1, False, False
        if (following := _next(activations, at, length)) < target:
            yield from ((following, True, False), (following, False, False))
        if target < length:
            yield target, False, True


def _next(events: Events, at: int, length: int) -> int:
    later = events >> at + 1
    return at + (later & -later).bit_length() if later else length


def _monitor(relation: Relation, at: int, letters: Iterable[Letter]) -> RuleState | None:
    """None where the activation still waits for a target."""
    step, accepts = relation.monitor
    state, met, backwards = 0, False, relation.targets == "before"
    for position, activation, target in letters:
        state = step(state, target, activation) if backwards else step(state, activation, target)
        if state == BROKEN:
            return RuleState(Status.VIOLATED, max(at, position))
        # An activation that is its own target is met, whatever the next one owes.
        met = met or (position >= at and accepts(state))
    return SATISFIED if met else None


def _unmet(rule: Rule, columns: TraceValues, since: int) -> RuleState:
    trace, window = columns.trace, rule.conditions.parsed().window
    too_late = trace.finished or (window is not None and trace.timed and columns.has_run_out(window, since))
    return RuleState(Status.VIOLATED if too_late else Status.PENDING)
