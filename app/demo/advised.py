"""Cases of the demo's process in which staff take advice."""

from collections.abc import Callable, Sequence
from random import Random

from app.demo.process import POSSIBLE_AFTER, Move, moves
from app.demo.simulator import carry_out, state_of
from app.eventlog.trace import Trace

Choice = tuple[str | None, str | None]
"""An activity, or None for waiting, and who should do it."""
Adviser = Callable[[list[Trace]], Sequence[Choice | None]]


def carried_on(running: Sequence[Trace], adviser: Adviser, heeded: float = 1.0) -> list[Trace]:
    """Each case to its end, with this share of the advice taken. Its id seeds its course."""
    cases, randoms = list(running), [Random(trace.case_id) for trace in running]
    while going_on := [at for at, trace in enumerate(cases) if not trace.finished]:
        for at, choice in zip(going_on, adviser([cases[at] for at in going_on]), strict=True):
            trace, random = cases[at], randoms[at]
            state = state_of(trace)
            allowed = after_choice(moves(state), choice if random.random() < heeded else None)
            [move] = random.choices(allowed, [each.chance for each in allowed])
            event = carry_out(move, state, trace.events[-1].timestamp or 0.0, 1.0, random)
            cases[at] = trace._replace(events=(*trace.events, event), finished=move.ends_case)
    return cases


def after_choice(usual: list[Move], choice: Choice | None) -> list[Move]:
    """The moves that are left once staff have chosen."""
    if choice is None:
        return usual
    activity, resource = choice
    if resource:
        return [move._replace(resource=resource) if move.activity == activity else move for move in usual]
    taken = [
        move for move in usual if (move.activity if move.activity in POSSIBLE_AFTER else None) == activity
    ]
    return taken or usual
