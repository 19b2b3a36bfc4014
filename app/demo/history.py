"""A day of questions and outcomes, so that the demo's page has something to show."""

from random import Random
from typing import NamedTuple

from app.demo.advised import Adviser
from app.demo.live import live_cases
from app.demo.process import DESIRED
from app.demo.simulator import simulate
from app.eventlog.trace import Trace
from app.units import DAY

CASES = 400
CASE_LASTS = DAY / 8


class Backlog(NamedTuple):
    asked: list[tuple[float, Trace]]
    """Each running prefix, with the moment of asking."""
    ended: list[tuple[float, str, bool]]
    """Each finished case's end on its own clock, its id, and whether it was undesired."""


def last_day(now: float, adviser: Adviser) -> Backlog:
    """Ended cases that training has not seen, sped up to fit, and the week's steps of the live ones."""
    random, history = Random(0), Backlog([], [])
    for number, case in enumerate(simulate(CASES, seed=1)):
        case_id, start = f"D-{number + 1:04d}", now - DAY + (DAY - CASE_LASTS) * number / CASES
        *running, last = case.events
        if case.finished and last.timestamp:
            moments = sorted(start + random.random() * CASE_LASTS for _ in running)
            history.asked.extend(
                (moment, case.prefix(length)._replace(case_id=case_id))
                for length, moment in enumerate(moments, start=1)
            )
            history.ended.append((last.timestamp, case_id, last.activity != DESIRED))
    history.asked.extend(
        (event.timestamp, case.prefix(length))
        for case in live_cases(now, adviser)
        for length, event in enumerate(case.events[:-1], start=1)
        if event.timestamp and now - 7 * DAY < event.timestamp < now
    )
    history.asked.sort(key=lambda question: question[0])
    return history
