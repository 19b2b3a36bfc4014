"""Seeded cases of the demo's loan process, their true risk, and the true gain of acting on them."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import takewhile
from random import Random

from app.demo.process import DESIRED, POSSIBLE_AFTER, UNDESIRED, Applicant, Move, State, moves
from app.eventlog.trace import Event, Trace, Value
from app.units import DAY, MINUTE

OPENS, SPAN = datetime(2026, 1, 5, tzinfo=UTC).timestamp(), 180 * DAY
# An ordinary wait is this long times Beta(1, HASTE); any longer one is a silence that puts customers off.
PATIENCE, HASTE = 3 * DAY, 6

# Who does each step, and in how many minutes as a rule.
WORK = {
    "Register": ("Front desk", 10),
    "Verify identity": ("Front desk", 8),
    "Check documents": ("Clerk", 25),
    "Request documents": ("Clerk", 6),
    "Send reminder": ("Clerk", 4),
    "Check credit": ("Analyst", 35),
    "Flag affordability": ("Analyst", 12),
    "Extend term": ("Analyst", 20),
    "Value collateral": ("Analyst", 90),
    "Send offer": ("Adviser", 20),
    "Receive objection": ("Adviser", 10),
    "Call customer": ("Adviser", 15),
    "Lower rate": ("Adviser", 15),
    "Escalate": ("Adviser", 10),
    "Send survey": ("Front desk", 3),
    "Draft contract": ("Clerk", 40),
    "Final review": ("Underwriter", 45),
    "Approved": ("Underwriter", 5),
    "Declined": ("Underwriter", 5),
    "Withdrawn": ("Front desk", 5),
}
# Brokers' files vary the most, so their processing times are the least certain.
SPREAD = {"branch": 0.15, "web": 0.35, "broker": 0.8}


def simulate(cases: int = 2000, seed: int = 0) -> list[Trace]:
    """Cases in order of arrival, as a log exported after half a year shows them: the last are still open."""
    random = Random(seed)
    arrivals = sorted(OPENS + random.randrange(SPAN - DAY) for _ in range(cases))
    return [_case(f"L-{number:05d}", arrival, random) for number, arrival in enumerate(arrivals, 1)]


def true_risk(trace: Trace) -> float:
    """The exact chance that the case is declined or withdrawn, if the process carries on as usual."""
    if endings := set(trace.activities) & {DESIRED, *UNDESIRED}:
        return float(endings != {DESIRED})
    state = state_of(trace)
    return _mean_risk(state, _next_moves(state, trace))


def true_gain(trace: Trace, activity: str | None, resource: str | None = None) -> float:
    """How much the risk falls if this step comes next. With no activity, staff take no action now.

    With a resource, it is how much the risk falls by their doing the step, where anyone might have.
    """
    state = state_of(trace)
    usual = _next_moves(state, trace)
    if activity is None:
        taken = {move: weight for move, weight in usual.items() if move.activity not in POSSIBLE_AFTER}
    else:
        usual = {move: weight for move, weight in usual.items() if not resource or move.activity == activity}
        taken = {
            move: weight
            for move, weight in usual.items()
            if move.activity == activity and resource in (None, move.resource)
        }
    return _mean_risk(state, usual) - _mean_risk(state, taken) if taken else 0.0


def _next_moves(state: State, trace: Trace) -> dict[Move, float]:
    """With weights. The longer nothing happens, the likelier it is that this wait is no ordinary one."""
    last = trace.events[-1].timestamp if trace.events else None
    silence = 0.0 if last is None or trace.as_of is None else max(trace.as_of - last, 0.0)
    ordinary = max(1 - silence / PATIENCE, 0.0) ** HASTE
    return {move: move.chance * (1.0 if move.stalled else ordinary) for move in moves(state)}


def _mean_risk(state: State, weights: Mapping[Move, float]) -> float:
    return sum(weight * _risk_after(state, move) for move, weight in weights.items()) / sum(weights.values())


def state_of(trace: Trace) -> State:
    attributes = dict(trace.attributes)
    for event in trace.events:
        attributes |= event.attributes
    state = State(Applicant.of(attributes))
    ended = None
    for event in trace.events:
        began = event.start or event.timestamp
        if began and ended and began - ended > PATIENCE:
            state = state.silenced()
        state, ended = state.after(event.activity, event.resource), event.timestamp
    return state


def _risk_after(state: State, move: Move) -> float:
    return float(move.activity != DESIRED) if move.ends_case else _risk(state.following(move))


@lru_cache(maxsize=200_000)
def _risk(state: State) -> float:
    return sum(move.chance * _risk_after(state, move) for move in moves(state))


def _case(case_id: str, arrival: float, random: Random) -> Trace:
    drift = (arrival - OPENS) / SPAN
    attributes = _application(drift, random)
    course = list(_events(attributes, arrival, drift, random))
    logged = tuple(takewhile(lambda event: (event.timestamp or 0) <= OPENS + SPAN, course))
    return Trace(logged, case_id, attributes, finished=len(logged) == len(course))


def _application(drift: float, random: Random) -> dict[str, Value]:
    """As `drift` goes from 0 to 1, amounts rise and customers move from the branch to the web."""
    return {
        "Amount": round(12_000 * (1 + 0.15 * drift) * random.lognormvariate(0, 0.6), -2),
        "Income": round(48_000 * random.lognormvariate(0, 0.3), -3),
        "Channel": random.choices(("web", "branch", "broker"), (35 + 15 * drift, 45 - 15 * drift, 20))[0],
        "Purpose": random.choices(("car", "home improvement", "refinancing", "education"), (4, 3, 2, 1))[0],
    }


def _events(attributes: dict[str, Value], start: float, drift: float, random: Random) -> Iterator[Event]:
    state = State(Applicant.of(attributes))
    pace = (1 + 0.1 * drift) * (float(attributes["Amount"]) / 12_000) ** 0.3
    while True:
        options = moves(state)
        move = random.choices(options, [option.chance for option in options])[0]
        yield (event := carry_out(move, state, start, pace, random))
        if move.ends_case:
            return
        state, start = state.following(move), event.timestamp or start


def carry_out(move: Move, state: State, since: float, pace: float, random: Random) -> Event:
    """`since` is when the step before it ended."""
    wait = random.uniform(1.2, 4) if move.stalled else random.betavariate(1, HASTE)
    start = since + (int(PATIENCE * wait) if state.passed else 0)
    role, minutes = WORK[move.activity]
    end = start + round(minutes * MINUTE * pace * random.lognormvariate(0, SPREAD[state.applicant.channel]))
    return Event(move.activity, end, start, move.resource or f"{role} {random.randint(1, 3)}")
