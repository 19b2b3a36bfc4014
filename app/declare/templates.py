"""The meaning of each Declare template, written once.

A template is a monitor: `step(state, a, b)` reads one event, where `a` and `b` say whether the event is the
rule's first or second activity. Checking, mining, the search and the loss all use tables derived from these.
A rule with conditions runs the same monitors, once for each activation.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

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
NEVER_BOTH = Monitor(lambda seen, a, b: BROKEN if seen | a | 2 * b == 3 else seen | a | 2 * b)
RESPONDED_EXISTENCE = _presence(lambda a, b: b or not a)


class Relation(NamedTuple):
    """What each activation asks of its targets."""

    monitor: Monitor
    targets: Literal["after", "before", "anywhere"]
    activating: int
    """Which of the rule's activities activates it: 0 or 1."""


class Template(NamedTuple):
    monitor: Monitor
    sentence: str
    relations: tuple[Relation, ...] = ()
    """None where the template has no targets, and two where each activity is the other's."""

    @property
    def arity(self) -> int:
        return 2 if "{b}" in self.sentence else 1


def _after(monitor: Monitor, sentence: str) -> Template:
    return Template(monitor, sentence, (Relation(monitor, "after", 0),))


def _before(monitor: Monitor, sentence: str) -> Template:
    return Template(monitor, sentence, (Relation(monitor, "before", 1),))


def _anywhere(monitor: Monitor, sentence: str) -> Template:
    return Template(monitor, sentence, (Relation(monitor, "anywhere", 0),))


def _succession(response: Monitor, precedence: Monitor, sentence: str) -> Template:
    def step(state: int, a: bool, b: bool) -> int:
        owed, allowed = response.step(state & 1, a, b), precedence.step(state >> 1, a, b)
        return BROKEN if BROKEN in (owed, allowed) else owed | allowed << 1

    both = Monitor(step, lambda state: response.accepts(state & 1))
    return Template(both, sentence, (Relation(response, "after", 0), Relation(precedence, "before", 1)))


def _mutual(monitor: Monitor, sentence: str) -> Template:
    """For a monitor whose state is the set of activities seen."""
    both = _presence(lambda a, b: monitor.accepts(a | 2 * b) and monitor.accepts(b | 2 * a))
    return Template(both, sentence, (Relation(monitor, "anywhere", 0), Relation(monitor, "anywhere", 1)))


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
    "Responded Existence": _anywhere(RESPONDED_EXISTENCE, "If {a} happens, so must {b}."),
    "Co-Existence": _mutual(RESPONDED_EXISTENCE, "{a} and {b} must both happen, or neither."),
    "Response": _after(RESPONSE, "After {a}, {b} must follow."),
    "Alternate Response": _after(ALTERNATE_RESPONSE, "After {a}, {b} must follow before the next {a}."),
    "Chain Response": _after(CHAIN_RESPONSE, "After {a}, {b} must come next."),
    "Precedence": _before(PRECEDENCE, "{b} may only happen after {a}."),
    "Alternate Precedence": _before(ALTERNATE_PRECEDENCE, "Each {b} needs its own {a} before it."),
    "Chain Precedence": _before(CHAIN_PRECEDENCE, "{b} may only happen directly after {a}."),
    "Succession": _succession(
        RESPONSE, PRECEDENCE, "After {a}, {b} must follow, and it may only happen after {a}."
    ),
    "Alternate Succession": _succession(
        ALTERNATE_RESPONSE, ALTERNATE_PRECEDENCE, "{a} and {b} must come in pairs, in that order."
    ),
    "Chain Succession": _succession(
        CHAIN_RESPONSE,
        CHAIN_PRECEDENCE,
        "{a} and {b} must come in pairs, one directly after the other.",
    ),
    "Not Responded Existence": _anywhere(NEVER_BOTH, "If {a} happens, {b} must not."),
    "Not Co-Existence": _anywhere(NEVER_BOTH, "{a} and {b} must not both happen."),
    "Not Response": _after(NEVER_AFTER, "After {a}, {b} must not follow."),
    "Not Precedence": _before(NEVER_AFTER, "{b} must not have {a} before it."),
    "Not Succession": _after(NEVER_AFTER, "{b} must never happen after {a}."),
    "Not Chain Response": _after(NEVER_NEXT, "After {a}, {b} must not come next."),
    "Not Chain Precedence": _before(NEVER_NEXT, "{b} must not have {a} directly before it."),
    "Not Chain Succession": _after(NEVER_NEXT, "{b} must never happen directly after {a}."),
}
