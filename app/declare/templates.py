"""The meaning of each Declare template, written once.

A template is a monitor: `step(state, a, b)` reads one event, where `a` and `b` say whether the event is the
rule's first or second activity. Checking, mining, the search and the loss all use tables derived from these.
"""

from collections.abc import Callable
from typing import NamedTuple

BROKEN = -1
Step = Callable[[int, bool, bool], int]


class Monitor(NamedTuple):
    """Starts in state 0 and never leaves BROKEN."""

    step: Step
    accepts: Callable[[int], bool] = lambda state: True


def _nothing_owed(state: int) -> bool:
    return not state


def _counter(count: int, accepts: Callable[[int], bool]) -> Monitor:
    return Monitor(lambda seen, a, b: min(seen + a, count + 1), accepts)


def _presence(accepts: Callable[[bool, bool], bool]) -> Monitor:
    """For the templates that only ask which of the two activities occur."""
    return Monitor(lambda seen, a, b: seen | a | 2 * b, lambda seen: accepts(bool(seen & 1), bool(seen & 2)))


INIT = Monitor(lambda begun, a, b: 1 if begun or a else BROKEN, bool)
END = Monitor(lambda last, a, b: a, bool)
RESPONSE = Monitor(lambda owed, a, b: (owed or a) and not b, _nothing_owed)
ALTERNATE_RESPONSE = Monitor(
    lambda owed, a, b: BROKEN if owed and a and not b else a or (owed and not b), _nothing_owed
)
CHAIN_RESPONSE = Monitor(lambda owed, a, b: BROKEN if owed and not b else a, _nothing_owed)
PRECEDENCE = Monitor(lambda allowed, a, b: BROKEN if b and not (allowed or a) else allowed or a)
ALTERNATE_PRECEDENCE = Monitor(
    lambda allowed, a, b: BROKEN if b and not (allowed or a) else (allowed or a) and not b
)
CHAIN_PRECEDENCE = Monitor(lambda allowed, a, b: BROKEN if b and not allowed else a)
NEVER_AFTER = Monitor(lambda banned, a, b: BROKEN if banned and b else banned or a)
NEVER_NEXT = Monitor(lambda banned, a, b: BROKEN if banned and b else a)
NEVER_BOTH = _presence(lambda a, b: not (a and b))


def _both(response: Monitor, precedence: Monitor) -> Monitor:
    def step(state: int, a: bool, b: bool) -> int:
        owed, allowed = response.step(state & 1, a, b), precedence.step(state >> 1, a, b)
        return BROKEN if BROKEN in (owed, allowed) else owed | allowed << 1

    return Monitor(step, lambda state: response.accepts(state & 1))


class Template(NamedTuple):
    monitor: Monitor
    sentence: str

    @property
    def arity(self) -> int:
        return 2 if "{b}" in self.sentence else 1


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _existence(count: int) -> Template:
    return Template(
        _counter(count, lambda seen: seen >= count), f"{{a}} must happen at least {_times(count)}."
    )


def _absence(count: int) -> Template:
    limit = f" more than {_times(count - 1)}" if count > 1 else ""
    return Template(_counter(count, lambda seen: seen < count), f"{{a}} must not happen{limit}.")


def _exactly(count: int) -> Template:
    return Template(
        _counter(count, lambda seen: seen == count), f"{{a}} must happen exactly {_times(count)}."
    )


MAX_COUNT = 100
_COUNTED = {"Existence": _existence, "Absence": _absence, "Exactly": _exactly}

TEMPLATES: dict[str, Template] = {
    **{name: counted(1) for name, counted in _COUNTED.items()},
    **{f"{name}{n}": counted(n) for name, counted in _COUNTED.items() for n in range(1, MAX_COUNT + 1)},
    "Init": Template(INIT, "A case must start with {a}."),
    "End": Template(END, "A case must end with {a}."),
    "Choice": Template(_presence(lambda a, b: a or b), "{a} or {b} must happen."),
    "Exclusive Choice": Template(_presence(lambda a, b: a != b), "{a} or {b} must happen, but not both."),
    "Responded Existence": Template(_presence(lambda a, b: b or not a), "If {a} happens, so must {b}."),
    "Co-Existence": Template(_presence(lambda a, b: a == b), "{a} and {b} must both happen, or neither."),
    "Response": Template(RESPONSE, "After {a}, {b} must follow."),
    "Alternate Response": Template(ALTERNATE_RESPONSE, "After {a}, {b} must follow before the next {a}."),
    "Chain Response": Template(CHAIN_RESPONSE, "After {a}, {b} must come next."),
    "Precedence": Template(PRECEDENCE, "{b} may only happen after {a}."),
    "Alternate Precedence": Template(ALTERNATE_PRECEDENCE, "Each {b} needs its own {a} before it."),
    "Chain Precedence": Template(CHAIN_PRECEDENCE, "{b} may only happen directly after {a}."),
    "Succession": Template(
        _both(RESPONSE, PRECEDENCE), "After {a}, {b} must follow, and it may only happen after {a}."
    ),
    "Alternate Succession": Template(
        _both(ALTERNATE_RESPONSE, ALTERNATE_PRECEDENCE), "{a} and {b} must come in pairs, in that order."
    ),
    "Chain Succession": Template(
        _both(CHAIN_RESPONSE, CHAIN_PRECEDENCE),
        "{a} and {b} must come in pairs, one directly after the other.",
    ),
    "Not Responded Existence": Template(NEVER_BOTH, "If {a} happens, {b} must not."),
    "Not Co-Existence": Template(NEVER_BOTH, "{a} and {b} must not both happen."),
    "Not Response": Template(NEVER_AFTER, "After {a}, {b} must not follow."),
    "Not Precedence": Template(NEVER_AFTER, "{b} must not have {a} before it."),
    "Not Succession": Template(NEVER_AFTER, "{b} must never happen after {a}."),
    "Not Chain Response": Template(NEVER_NEXT, "After {a}, {b} must not come next."),
    "Not Chain Precedence": Template(NEVER_NEXT, "{b} must not have {a} directly before it."),
    "Not Chain Succession": Template(NEVER_NEXT, "{b} must never happen directly after {a}."),
}
