"""Mines the rules that hold on every trace.

Those about mandatory activities, which occur in every finished trace, are the REVISED+ paper's.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from app.declare.implication import without_implied
from app.declare.optional_steps import mine_optional
from app.declare.rule import Rule, Source
from app.declare.support import Variant, holding, holding_pairs
from app.declare.templates import MAX_COUNT
from app.eventlog.case import Case

# The paper's binary templates, stronger ones first. Co-Existence follows from the two Existence rules.
BINARY = (
    "Chain Succession",
    "Alternate Succession",
    "Chain Response",
    "Chain Precedence",
    "Succession",
    "Alternate Response",
    "Alternate Precedence",
    "Response",
    "Precedence",
    "Not Succession",
)


def mine_rules(cases: Sequence[Case]) -> list[Rule]:
    """Process rules hold on all cases, outcome rules on the desired ones."""
    ordered = sorted(cases, key=lambda case: case.started_at)
    variants = [(case.trace.activities, case.trace.finished) for case in ordered]
    desired = [variant for variant, case in zip(variants, ordered, strict=True) if not case.undesired]
    process = without_implied(*_mine_mandatory(variants, "process"))
    process += mine_optional(variants, process)
    outcome, order = _mine_mandatory(desired, "outcome")
    given = [rule for rule in process if set(rule.activities).issubset(order)]
    return process + without_implied(outcome, order, given)


def _mine_mandatory(variants: Sequence[Variant], source: Source) -> tuple[list[Rule], list[str]]:
    """The rules, and the activities that every finished trace holds."""
    distinct = dict.fromkeys(variants)
    complete = [trace for trace, finished in distinct if finished]
    if not complete:
        return [], []
    everywhere = set(complete[0]).intersection(*complete)
    mandatory = [activity for activity in dict.fromkeys(complete[0]) if activity in everywhere]
    counts = Counter(complete[0])
    unary = [Rule(template, (each,), source) for each in mandatory for template in _unary(counts[each])]
    pairs = np.argwhere(holding_pairs(BINARY, mandatory, distinct)).tolist()
    binary = [Rule(BINARY[template], (mandatory[a], mandatory[b]), source) for template, a, b in pairs]
    return holding(unary, distinct) + binary, mandatory


def _unary(count: int) -> list[str]:
    exactly = [f"Exactly{count}"] if count <= MAX_COUNT else []
    return ["Init", "End", *exactly, "Existence3", "Existence2", "Existence"]
