"""Rules with conditions, read pair by pair off a trace, and random conditions whose meaning is known."""

import operator
from typing import NamedTuple

from hypothesis import strategies as st

from tests.declare import ltlf

SIGNS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(NamedTuple):
    text: str
    holds: object
    """Of {"A": values, "T": values}."""


ALWAYS = Condition("", lambda events: True)


def _compare(left, sign, right, text):
    def holds(events):
        one, other = (
            events[each[0]].get(each[2:]) if isinstance(each, str) else each for each in (left, right)
        )
        return None not in (one, other) and SIGNS[sign](one, other)

    return Condition(text, holds)


def _signed(left, sign, right, words):
    spelt = {"=": " is ", "!=": " IS NOT "}.get(sign, f" {sign} ") if words else sign
    return _compare(left, sign, right, f"{left}{spelt}{right}")


def _listed(left, negated, values):
    parts = [_compare(left, "!=" if negated else "=", value, "") for value in values]
    text = f"{left} {'not in' if negated else 'in'} ({', '.join(map(str, values))})"
    return Condition(text, lambda events: (all if negated else any)(part.holds(events) for part in parts))


def _paired(word, name):
    return _compare(f"A.{name}", "=" if word == "same" else "!=", f"T.{name}", f"{word} {name}")


def _joined(word, parts):
    text = f" {word} ".join(f"({part.text})" for part in parts)
    return Condition(
        text, lambda events: (any if word == "or" else all)(part.holds(events) for part in parts)
    )


def _negated(part):
    return Condition(f"not ({part.text})", lambda events: not part.holds(events))


def conditions(roles):
    attribute = st.sampled_from([f"{role}.{name}" for role in roles for name in "xy"])
    number = st.integers(0, 2)
    simple = st.builds(_signed, attribute, st.sampled_from(list(SIGNS)), attribute | number, st.booleans())
    simple |= st.builds(_listed, attribute, st.booleans(), st.lists(number, min_size=1, max_size=2))
    if roles == "AT":
        simple |= st.builds(_paired, st.sampled_from(["same", "different"]), st.sampled_from("xy"))
    return st.recursive(
        simple,
        lambda inner: (
            st.builds(_joined, st.sampled_from(["AND", "or"]), st.lists(inner, min_size=2, max_size=2))
            | st.builds(_negated, inner)
        ),
        max_leaves=3,
    )


def carried(trace):
    values = dict(trace.attributes)
    return [values := values | event.attributes for event in trace.events]


def judge(template, names, activation, target, pair, window, trace):
    """("satisfied" | "pending" | "violated", position). `target` reads T alone, and `pair` reads both."""
    values, times = carried(trace), [event.timestamp for event in trace.events]
    low, high = window or (0, float("inf"))
    everywhere = range(len(times))

    def unmet(since):
        late = trace.finished or (times and (trace.as_of or times[-1]) - times[since] > high)
        return "violated" if late else "pending"

    def playing(name, condition, role):
        return [
            at for at in everywhere if trace.activities[at] == name and condition.holds({role: values[at]})
        ]

    if template in ltlf.UNARY or "Choice" in template:
        counted = [
            at
            for name in names
            for at in playing(name, activation, "A")
            if low <= times[at] - times[0] <= high
        ]
        word = "".join(trace.activities[at] if at in counted else "c" for at in everywhere)
        unary, binary = ltlf.formulas(names[0], names[-1])
        formula = (unary | binary)[template]
        for at in everywhere:
            if not any(formula(word[: at + 1] + ending) for ending in ("", "a", "b", "aa", "aaa")):
                return "violated", at
        return "satisfied" if formula(word) else unmet(0), None

    def paired(a, t):
        return pair.holds({"A": values[a], "T": values[t]}) and low <= abs(times[a] - times[t]) <= high

    backwards = "Precedence" in template
    first, second = playing(names[backwards], activation, "A"), playing(names[not backwards], target, "T")
    side = "anywhere" if "Existence" in template else "before" if backwards else "after"
    halves = [(side, {a: [t for t in second if paired(a, t)] for a in first})]
    if template in ("Succession", "Alternate Succession", "Chain Succession", "Co-Existence"):
        halves.append(
            (side.replace("after", "before"), {t: [a for a in first if paired(a, t)] for t in second})
        )

    breaks, waiting = [], []
    for side, targets in halves:
        for at, found in targets.items():
            begin, end = _reach(template, side, at, targets, len(times))
            found = [each for each in found if begin <= each <= end]
            if template.startswith("Not"):
                breaks += [max(at, each) for each in found]
            elif not found and side == "before":
                breaks.append(at)
            elif not found and end < len(times):
                breaks.append(end)
            elif not found:
                waiting.append(unmet(at))
    if breaks or "violated" in waiting:
        return "violated", min(breaks, default=None)
    return "pending" if waiting else "satisfied", None


def _reach(template, side, at, activations, length):
    """The first and the last position at which a target counts."""
    itself = template in ("Response", "Precedence", "Succession")
    if side == "anywhere":
        return 0, length
    if "Chain" in template:
        return (at + 1, at + 1) if side == "after" else (at - 1, at - 1)
    others = activations if "Alternate" in template else ()
    if side == "after":
        return at + (not itself), min((each for each in others if each > at), default=length)
    return max((each for each in others if each < at), default=0), at - template.startswith("Not")
