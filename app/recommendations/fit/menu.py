"""The options that a log shows staff to have, and each of its events as one of the menu's steps."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from app.arrays import Ints
from app.eventlog.actions import RESOURCE
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace, Value, as_text
from app.networks.encoding import Encoding
from app.recommendations.menu import Menu, Step

MOST_VALUES = 30
MOST_NUMBERS = 8
"""A number with more values than this is offered at this many typical ones."""
FEWEST_CASES = 20


def fit_menu(task: Task, encoding: Encoding, cases: Sequence[Case]) -> Menu:
    columns = {
        activity: RESOURCE if column == task.log.resource else column
        for activity, column in task.actions.choose.items()
    }
    chosen: dict[str, list[Value]] = {activity: [] for activity in columns}
    for case in cases:
        for activity, value in dict.fromkeys(_steps_as_logged(columns, case.trace)):
            if activity is not None and value is not None:
                chosen[activity].append(value)
    endings = {*task.outcome.endings, *task.log.finished_when}
    listed = dict.fromkeys(task.actions.controllable or ())
    return Menu(
        activities=encoding.activities,
        controllable=tuple(each for each in listed if each in encoding.activities and each not in endings),
        columns=columns,
        values={activity: values for activity in columns if (values := _usual_values(chosen[activity]))},
        costs=task.actions.costs,
    )


def _steps_as_logged(columns: dict[str, str], trace: Trace) -> Iterator[Step]:
    attributes = dict(trace.attributes)
    for event in trace.events:
        attributes |= event.attributes
        column = columns.get(event.activity)
        yield Step(event.activity, event.resource if column == RESOURCE else attributes.get(column or ""))


def _usual_values(values: Sequence[Value]) -> tuple[Value, ...]:
    counts = Counter(values)
    if len(counts) > MOST_NUMBERS and all(map(_is_number, counts)):
        levels = (np.arange(MOST_NUMBERS) + 0.5) / MOST_NUMBERS
        return tuple(np.unique(np.quantile(np.array(values), levels, method="nearest")).tolist())
    frequent = (value for value, count in counts.most_common(MOST_VALUES) if count >= FEWEST_CASES)
    return tuple(sorted(frequent, key=as_text))


def _is_number(value: Value) -> bool:
    return not isinstance(value, str | bool)


def step_ids(menu: Menu, traces: Sequence[Trace]) -> list[Ints]:
    """Each event's place among the menu's steps, and then the case's end. A number counts as the nearest."""
    ids = {step: index for index, step in enumerate(menu.steps)}

    def place(step: Step) -> int:
        offered = menu.values.get(step.activity or "", ())
        if step.value is not None and offered and all(map(_is_number, (step.value, *offered))):
            step = step._replace(value=offered[np.abs(np.array(offered) - step.value).argmin()])
        return ids.get(step, ids[Step(step.activity)])

    logged = [list(_steps_as_logged(menu.columns, trace)) for trace in traces]
    places = {step: place(step) for step in {step for steps in logged for step in steps}}
    return [np.array([*map(places.__getitem__, steps), 0]) for steps in logged]
