"""The demo's loan process as a Markov chain, small enough to compute any case's true risk exactly.

Four concerns can arise, and one left open nearly always loses the loan. Each has one remedy, which
does nothing at other times. Staff apply remedies too seldom, and sometimes for no reason.

Raw rates mislead in three ways. Escalating helps, but the worst cases get it. A survey does nothing, but
untroubled cases get it. And one clerk is better than the others, but only at applications from the web.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from app.eventlog.trace import Value

SILENCE = "silence"
REMEDIES = {
    "Request documents": "Send reminder",
    "Flag affordability": "Extend term",
    "Receive objection": "Lower rate",
    SILENCE: "Call customer",
}
# The main steps in their order, and the one that must have been passed before each remedy.
ROUTE = (
    "Register",
    "Verify identity",
    "Check documents",
    "Request documents",
    "Check credit",
    "Flag affordability",
    "Send offer",
    "Receive objection",
    "Value collateral",
    "Draft contract",
    "Final review",
)
POSSIBLE_AFTER = {
    "Call customer": "Register",
    "Send reminder": "Check documents",
    "Extend term": "Check credit",
    "Lower rate": "Send offer",
    "Escalate": "Check credit",
    "Send survey": "Check credit",
}
CHOSEN_STEP, CLERKS = "Check documents", ("Clerk 1", "Clerk 2", "Clerk 3")
WEB_EXPERT = CLERKS[0]
DESIRED, UNDESIRED = "Approved", ("Declined", "Withdrawn")

HARM, BASE_RISK = 0.93, 0.02
SUITED_REMEDY, IDLE_REMEDY = 0.13, 0.035
STALL_WHEN_CONCERNED, STALL_OTHERWISE = 0.06, 0.012
# The chance of a step that a case gets at most once, with no open concern, with one, and with more.
ONCE = {"Escalate": (0.004, 0.025, 0.12), "Send survey": (0.06, 0.015, 0.015)}
WON_BACK = 0.3
"""The share of the cases that would be lost, which escalating saves."""


class Applicant(NamedTuple):
    """All that the course of a case depends on, of its attributes."""

    channel: str
    large: bool
    stretched: bool

    @classmethod
    def of(cls, attributes: Mapping[str, Value]) -> Applicant:
        amount, income = float(attributes.get("Amount", 12_000)), float(attributes.get("Income", 48_000))
        return cls(str(attributes.get("Channel", "web")), amount > 20_000, amount > 0.55 * income)

    def chance_of(self, step: str, clerk: str | None) -> float:
        """How likely the case is to take a main step when its turn comes, given who checked its documents."""
        online_request = 0.42 if clerk is None else 0.02 if clerk == WEB_EXPERT else 0.62
        return {
            "Verify identity": 0.1 if self.channel == "branch" else 0.85,
            "Request documents": online_request if self.channel == "web" else 0.1,
            "Flag affordability": 0.7 if self.stretched else 0.02,
            "Receive objection": 0.5 if self.channel == "broker" else 0.03,
            "Value collateral": 0.9 if self.large else 0.05,
        }.get(step, 1.0)


class Move(NamedTuple):
    chance: float
    activity: str
    stalled: bool = False
    """Whether a long silence comes before it."""
    resource: str | None = None
    """Who does it, where that matters."""

    @property
    def ends_case(self) -> bool:
        return self.activity == DESIRED or self.activity in UNDESIRED


class State(NamedTuple):
    applicant: Applicant
    passed: int = 0
    """How many steps of the route lie behind the case."""
    concerns: frozenset[str] = frozenset()
    tried: frozenset[str] = frozenset()
    """Remedies since the last main step."""
    had: frozenset[str] = frozenset()
    """The steps that come only once."""
    clerk: str | None = None
    """Who checked the documents, until the next main step."""

    def after(self, activity: str, resource: str | None = None) -> State:
        if activity in ROUTE:
            return self._replace(
                passed=max(self.passed, ROUTE.index(activity) + 1),
                concerns=self.concerns | {activity} & REMEDIES.keys(),
                tried=frozenset(),
                clerk=resource if activity == CHOSEN_STEP and resource in CLERKS else None,
            )
        if activity in ONCE:
            return self._replace(had=self.had | {activity})
        left = frozenset(concern for concern in self.concerns if REMEDIES[concern] != activity)
        return self._replace(concerns=left, tried=self.tried | {activity})

    def silenced(self) -> State:
        return self._replace(concerns=self.concerns | {SILENCE})

    def following(self, move: Move) -> State:
        return (self.silenced() if move.stalled else self).after(move.activity, move.resource)


def moves(state: State) -> list[Move]:
    """What can happen next. The chances add up to one."""
    if state.passed == 0:
        return [Move(1.0, ROUTE[0])]
    actions = [move for move in _actions(state) if state.passed > ROUTE.index(POSSIBLE_AFTER[move.activity])]
    rest = 1 - sum(move.chance for move in actions)
    stall = STALL_WHEN_CONCERNED if state.concerns else STALL_OTHERWISE
    prompt = [move._replace(chance=rest * (1 - stall) * move.chance) for move in _staffed(state)]
    late = [move._replace(chance=rest * stall * move.chance, stalled=True) for move in _after_silence(state)]
    return actions + prompt + late


def _after_silence(state: State) -> Iterator[Move]:
    call = 0.0 if REMEDIES[SILENCE] in state.tried else SUITED_REMEDY
    if call:
        yield Move(call, REMEDIES[SILENCE])
    yield from (move._replace(chance=move.chance * (1 - call)) for move in _staffed(state.silenced()))


def _staffed(state: State) -> Iterator[Move]:
    for step, chance in _main_steps(state):
        staff = CLERKS if step == CHOSEN_STEP else (None,)
        yield from (Move(chance / len(staff), step, resource=resource) for resource in staff)


def _actions(state: State) -> Iterator[Move]:
    for concern, remedy in REMEDIES.items():
        if remedy not in state.tried:
            yield Move(SUITED_REMEDY if concern in state.concerns else IDLE_REMEDY, remedy)
    for step, chances in ONCE.items():
        if step not in state.had:
            yield Move(chances[min(len(state.concerns), 2)], step)


def _main_steps(state: State) -> Iterator[tuple[str, float]]:
    skipped = 1.0
    for step in ROUTE[state.passed :]:
        chance = state.applicant.chance_of(step, state.clerk)
        yield step, skipped * chance
        skipped *= 1 - chance
        if not skipped:
            return
    lost = 1 - (1 - BASE_RISK) * (1 - HARM) ** len(state.concerns)
    lost *= 1 - WON_BACK if "Escalate" in state.had else 1
    yield DESIRED, 1 - lost
    yield "Declined" if "Flag affordability" in state.concerns else "Withdrawn", lost
