"""The demo's loan process as a Markov chain, small enough to compute any case's true risk exactly.

Four concerns can arise, and one left open nearly always loses the loan. Each has one remedy, which
does nothing at other times. Staff apply remedies too seldom, and sometimes for no reason.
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
}
DESIRED, UNDESIRED = "Approved", ("Declined", "Withdrawn")

HARM, BASE_RISK = 0.93, 0.02
SUITED_REMEDY, IDLE_REMEDY = 0.13, 0.035
STALL_WHEN_CONCERNED, STALL_OTHERWISE = 0.06, 0.012


class Applicant(NamedTuple):
    """All that the course of a case depends on, of its attributes."""

    channel: str
    large: bool
    stretched: bool

    @classmethod
    def of(cls, attributes: Mapping[str, Value]) -> "Applicant":
        amount, income = float(attributes.get("Amount", 12_000)), float(attributes.get("Income", 48_000))
        return cls(str(attributes.get("Channel", "web")), amount > 20_000, amount > 0.55 * income)

    def chance_of(self, step: str) -> float:
        """How likely the case is to take a main step when its turn comes."""
        return {
            "Verify identity": 0.1 if self.channel == "branch" else 0.85,
            "Request documents": 0.42 if self.channel == "web" else 0.1,
            "Flag affordability": 0.7 if self.stretched else 0.02,
            "Receive objection": 0.5 if self.channel == "broker" else 0.03,
            "Value collateral": 0.9 if self.large else 0.05,
        }.get(step, 1.0)


class Move(NamedTuple):
    chance: float
    activity: str
    stalled: bool = False
    """Whether a long silence comes before it."""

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

    def after(self, activity: str) -> "State":
        if activity in ROUTE:
            raised = {activity} & REMEDIES.keys()
            return State(self.applicant, max(self.passed, ROUTE.index(activity) + 1), self.concerns | raised)
        left = frozenset(concern for concern in self.concerns if REMEDIES[concern] != activity)
        return self._replace(concerns=left, tried=self.tried | {activity})

    def silenced(self) -> "State":
        return self._replace(concerns=self.concerns | {SILENCE})

    def following(self, move: Move) -> "State":
        return (self.silenced() if move.stalled else self).after(move.activity)


def moves(state: State) -> list[Move]:
    """What can happen next. The chances add up to one."""
    if state.passed == 0:
        return [Move(1.0, ROUTE[0])]
    remedies = list(_remedies(state))
    rest = 1 - sum(move.chance for move in remedies)
    stall = STALL_WHEN_CONCERNED if state.concerns else STALL_OTHERWISE
    prompt = [Move(rest * (1 - stall) * chance, step) for step, chance in _main_steps(state)]
    late = [Move(rest * stall * chance, step, True) for step, chance in _main_steps(state.silenced())]
    return remedies + prompt + late


def _remedies(state: State) -> Iterator[Move]:
    for concern, remedy in REMEDIES.items():
        if remedy not in state.tried and state.passed > ROUTE.index(POSSIBLE_AFTER[remedy]):
            yield Move(SUITED_REMEDY if concern in state.concerns else IDLE_REMEDY, remedy)


def _main_steps(state: State) -> Iterator[tuple[str, float]]:
    skipped = 1.0
    for step in ROUTE[state.passed :]:
        chance = state.applicant.chance_of(step)
        yield step, skipped * chance
        skipped *= 1 - chance
        if not skipped:
            return
    approved = (1 - BASE_RISK) * (1 - HARM) ** len(state.concerns)
    yield DESIRED, approved
    yield "Declined" if "Flag affordability" in state.concerns else "Withdrawn", 1 - approved
