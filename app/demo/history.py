"""A day of questions and outcomes, so that the demo's page has something to show."""

from random import Random
from typing import NamedTuple

from app.demo.process import DESIRED, UNDESIRED
from app.demo.simulator import simulate
from app.eventlog.trace import Trace
from app.units import DAY

CASES = 400
CASE_LASTS = DAY / 8


class History(NamedTuple):
    asked: list[tuple[float, Trace]]
    """Each running prefix, with the moment of asking."""
    ended: list[tuple[float, str, bool]]
    """Each finished case's end on its own clock, its id, and whether it was undesired."""


def last_day(now: float) -> History:
    """Cases that training has not seen, sped up to fit. Those that started last are still open."""
    random, history = Random(0), History([], [])
    for number, case in enumerate(simulate(CASES, seed=1)):
        case_id, start = f"D-{number + 1:04d}", now - DAY + DAY * number / CASES
        *running, last = case.events
        moments = sorted(start + random.random() * CASE_LASTS for _ in running)
        history.asked.extend(
            (moment, case.prefix(length)._replace(case_id=case_id))
            for length, moment in enumerate(moments, start=1)
            if moment < now
        )
        if start + CASE_LASTS < now and last.activity in (DESIRED, *UNDESIRED) and last.timestamp:
            history.ended.append((last.timestamp, case_id, last.activity != DESIRED))
    history.asked.sort(key=lambda question: question[0])
    return history
