"""Drops the mined rules that others imply, so that people read dozens of rules, not thousands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from app.declare.automaton import OTHER, A, B, automaton, explore
from app.declare.rule import Rule

# A rule whose activities are numbered, so that one proof serves every rule of the same shape.
Shape = tuple[str, tuple[int, ...]]
_MAX_INTERMEDIATES = 8
"""How many of the activities between a pair are tried as the third one in a proof."""


def without_implied(rules: Sequence[Rule], order: Sequence[str], given: Sequence[Rule] = ()) -> list[Rule]:
    """Fewer rules that, with `given`, accept the same traces and find each broken as early.

    `order` lists the activities as they usually occur, and `rules` put the stronger templates first.
    """
    rank = {activity: index for index, activity in enumerate(order)}
    kept, known = _by_scope(rules, rank), _by_scope(given, rank)

    def shapes(scope: tuple[int, ...], within: tuple[int, ...]) -> list[Shape]:
        about = (*kept.get(scope, ()), *known.get(scope, ()))
        return [
            (rule.template, tuple(within.index(rank[each]) for each in rule.activities)) for rule in about
        ]

    def drop_implied(scope: tuple[int, ...], within: tuple[int, ...]) -> None:
        scopes = {(low, high) for low in within for high in within if low <= high} - {scope}
        context = frozenset(shape for each in scopes for shape in shapes(each, within))
        needed = _needed(tuple(shapes(scope, within)), len(kept[scope]), context)
        kept[scope] = [kept[scope][index] for index in needed]

    for scope in kept:
        drop_implied(scope, tuple(sorted(set(scope))))
    # Distant pairs first, while the rules on the pairs between them are all still there.
    for low, high in sorted(kept, key=lambda scope: scope[0] - scope[1]):
        for middle in range(low + 1, high)[:_MAX_INTERMEDIATES]:
            if kept[low, high]:
                drop_implied((low, high), (low, middle, high))
    return [
        rule
        for scope in sorted(kept, key=lambda scope: (scope[0] != scope[1], scope))
        for rule in kept[scope]
    ]


def _by_scope(rules: Iterable[Rule], rank: dict[str, int]) -> dict[tuple[int, ...], list[Rule]]:
    scopes: dict[tuple[int, ...], list[Rule]] = defaultdict(list)
    for rule in rules:
        ranks = [rank[activity] for activity in rule.activities]
        scopes[min(ranks), max(ranks)].append(rule)
    return dict(scopes)


@cache
def _needed(shapes: tuple[Shape, ...], droppable: int, context: frozenset[Shape]) -> list[int]:
    """Which of the first `droppable` shapes do not follow from the other shapes and the context."""
    kept = list(range(len(shapes)))
    for index in reversed(range(droppable)):
        if _implies([*context, *(shapes[other] for other in kept if other != index)], shapes[index]):
            kept.remove(index)
    return [index for index in kept if index < droppable]


def _implies(premises: Sequence[Shape], conclusion: Shape) -> bool:
    """Walks the product of the automata, over three activities and any other, for a counterexample."""
    shapes = [conclusion, *premises]
    automata = [automaton(template) for template, _ in shapes]
    moves = [
        each.transitions[
            :, [dict(zip(slots, (A, B), strict=False)).get(slot, OTHER) for slot in range(4)]
        ].tolist()
        for each, (_, slots) in zip(automata, shapes, strict=True)
    ]
    dead = [each.dead.tolist() for each in automata]

    def successors(states: tuple[int, ...]) -> list[tuple[int, ...]]:
        following = zip(*(move[state] for move, state in zip(moves, states, strict=True)), strict=True)
        return [
            states if any(map(list.__getitem__, dead[1:], each[1:], strict=True)) else each
            for each in following
        ]

    for states in explore((0,) * len(shapes), successors)[0]:
        holds, *premises_hold = (each.accepting[state] for each, state in zip(automata, states, strict=True))
        if dead[0][states[0]] or (all(premises_hold) and not holds):
            return False
    return True
