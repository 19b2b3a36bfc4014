"""A made-up log of a university's credit transfers: half of its steps take no time, and a few take days.

Machines' steps are instant. People either click a form through, or leave it open while they do other things.
There are hundreds of them, most with a few steps each, and the mix of requests shifts over the term.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.units import DAY, HOUR, MINUTE

TASK = Task.model_validate(
    {"name": "administration", "log": {"path": "simulated"}, "outcome": {"activity": ["Cancel request"]}}
)
TERM_START, TERM = datetime(2026, 2, 2, tzinfo=UTC).timestamp(), 140 * DAY
PEOPLE = {"student": 450, "clerk": 25, "teacher": 90}
AUTOMATIC = "student", 1.0, 0.0
STEPS = {
    # Who does it, the chance that it takes next to no time, and otherwise its median.
    "Fetch record": AUTOMATIC,
    "File request": ("student", 0.65, 5 * MINUTE),
    "Cancel request": ("student", 0.0, 90 * MINUTE),
    "Notify student": AUTOMATIC,
    "Check request": ("clerk", 0.1, 25 * MINUTE),
    "Group courses": ("clerk", 0.3, 2 * HOUR),
    "Review course": ("teacher", 0.55, 8 * MINUTE),
    "Assess course": ("teacher", 0.25, HOUR),
    "Hear appeal": ("teacher", 0.0, 10 * HOUR),
    "Validate": ("clerk", 0.2, 10 * MINUTE),
    "Sign off": ("clerk", 0.1, 15 * MINUTE),
    "Transfer credits": AUTOMATIC,
}


def simulated_cases(count: int = 1000, seed: int = 0) -> list[Case]:
    random = np.random.default_rng(seed)
    pace = {role: random.lognormal(0, 0.6, people) for role, people in PEOPLE.items()}
    return [_case(share, pace, random) for share in np.sort(random.beta(1.2, 2, count))]


def _case(share_of_term: float, pace: dict[str, np.ndarray], random: np.random.Generator) -> Case:
    now, events = TERM_START + round(share_of_term * TERM), []
    people = {role: int(count * random.random() ** 2) for role, count in PEOPLE.items()}
    for activity in _path(share_of_term, random):
        role, instant, median = STEPS[activity]
        if median:
            now += round(random.exponential(DAY))
        if random.random() < instant:
            seconds = random.geometric(0.3) - 1 if median and random.random() < 0.5 else 0
        else:
            seconds = round(median * pace[role][people[role]] * random.lognormal(0, 1.2))
        events.append(Event(activity, now + seconds, now, f"{role} {people[role]}"))
        now += seconds
    trace = Trace(tuple(events), finished=True)
    return Case(trace, "Cancel request" in trace.activities, now)


def _path(share_of_term: float, random: np.random.Generator) -> Iterator[str]:
    yield from ("Fetch record", "File request")
    if random.random() < 0.55 - 0.4 * share_of_term:
        yield from ("Cancel request", "Notify student")
        return
    yield from ("Check request", "Group courses")
    courses = random.geometric(0.6)
    yield from ("Review course", "Assess course") * courses
    if random.random() < 0.05:
        yield "Hear appeal"
    yield from ("Validate", "Sign off", *["Transfer credits"] * (courses + 1))
