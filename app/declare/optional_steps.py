"""Mines rules about the steps that only some cases take, such as "a payment needs an approval before it".

A case without the step keeps such a rule vacuously, so many hold by accident. A rule must therefore be well
tested, and the process settled: later cases keep the rules that earlier ones give.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import prod
from statistics import fmean

import numpy as np

from app.declare.implication import without_implied
from app.declare.rule import Rule
from app.declare.support import Variant, holding, holding_pairs
from app.declare.tables import Tables, padded

MIN_TESTS = 30
MAX_RULES = 40
MAX_ACTIVITIES = 100
LATER_SHARE = 0.3
MAX_LOSS = 0.05
"""The share of the later cases that may break a rule of the earlier ones."""

# The most telling templates come first, each with the activities that a case must hold to test it.
_TESTED_BY = {
    "Precedence": (1,),
    "Not Co-Existence": (0, 1),
    "Response": (0,),
    "Absence2": (0,),
    "Not Succession": (0, 1),
}


def mine_optional(variants: Sequence[Variant], given: Sequence[Rule]) -> list[Rule]:
    """From cases in the order that they started. What the `given` rules imply is left out."""
    cut = round(len(variants) * (1 - LATER_SHARE))
    earlier, later = variants[:cut], variants[cut:]
    # All of them are tried, since a changing process breaks its minor rules long before its main ones.
    if _cases_breaking(list(_well_tested(earlier)), later) > MAX_LOSS * len(later):
        return []
    tests = _well_tested(variants)
    named = {activity for rule in (*tests, *given) for activity in rule.activities}
    rules = without_implied(list(tests), [each for each in _usual_order(variants) if each in named], given)
    rules.sort(key=lambda rule: (list(_TESTED_BY).index(rule.template), -tests[rule]))
    return rules[:MAX_RULES]


def _usual_order(variants: Sequence[Variant]) -> list[str]:
    places = defaultdict(list)
    for trace, _ in dict.fromkeys(variants):
        for position, activity in enumerate(trace):
            places[activity].append(position / len(trace))
    return sorted(places, key=lambda activity: fmean(places[activity]))


def _cases_breaking(rules: Sequence[Rule], variants: Sequence[Variant]) -> int:
    activities = list(dict.fromkeys(activity for rule in rules for activity in rule.activities))
    tables, ids = Tables(rules, activities), {activity: index for index, activity in enumerate(activities)}
    breaking = 0
    for (trace, finished), count in Counter(variants).items():
        states = tables.run(padded([[ids.get(activity, len(ids)) for activity in trace]]))
        breaking += count * bool(tables.broken(states, finished).any())
    return breaking


def _well_tested(variants: Sequence[Variant]) -> dict[Rule, int]:
    """Each with the number of cases that put it to the test."""
    complete = [trace for trace, finished in variants if finished]
    holders = Counter(activity for trace in complete for activity in dict.fromkeys(trace))
    frequent = [activity for activity, count in holders.most_common(MAX_ACTIVITIES) if count >= MIN_TESTS]

    def tests(rule: Rule) -> int:
        """For a rule against two steps, the cases that would hold both by chance."""
        shares = (holders[rule.activities[each]] / len(complete) for each in _TESTED_BY[rule.template])
        return round(prod(shares) * len(complete))

    return {
        rule: tests(rule)
        for rule in _candidates(frequent, variants)
        if tests(rule) >= MIN_TESTS and any(holders[each] < len(complete) for each in rule.activities)
    }


def _candidates(activities: Sequence[str], variants: Sequence[Variant]) -> list[Rule]:
    """The rules that hold, less those that follow through a third step, which a matrix product finds."""
    distinct = dict.fromkeys(variants)
    precedes, leads_to, bars = holding_pairs(
        ("Precedence", "Response", "Not Succession"), activities, distinct
    )
    excludes = bars & bars.T
    excludes_indirectly = (precedes.T | leads_to) @ excludes
    # To say that nothing follows a final step would take a rule for every other step.
    continued = {activity for trace, _ in distinct for activity in trace[:-1]}
    bars_directly = bars & ~(precedes.T @ bars) & ~(bars @ leads_to.T)
    bars_directly[[activity not in continued for activity in activities]] = False
    pairs = {
        "Precedence": precedes & ~(precedes @ precedes),
        "Not Co-Existence": np.triu(excludes & ~excludes_indirectly & ~excludes_indirectly.T),
        "Response": leads_to & ~(leads_to @ leads_to),
        "Not Succession": bars_directly & ~excludes,
    }
    once = holding([Rule("Absence2", (activity,), "process") for activity in activities], distinct)
    return once + [
        Rule(template, (activities[a], activities[b]), "process")
        for template, holds in pairs.items()
        for a, b in np.argwhere(holds).tolist()
    ]
