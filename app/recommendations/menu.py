"""The steps that can come next, and the options that staff have among them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from app.arrays import Bools, Floats, Ints
from app.eventlog.actions import RESOURCE
from app.eventlog.trace import Event, Value, as_text


class Step(NamedTuple):
    """An activity, with the value that staff chose at it, if any. With no activity, it is none or waiting."""

    activity: str | None = None
    value: Value | None = None


WAIT = Step()


class Menu(BaseModel):
    """An arm is a step whose effect is estimated; the first stands for all the steps that are no action.

    An option is a set of arms, compared with a wider set. Taking a step, or waiting, is compared with all
    that may come next. A value at a step that staff do not control is compared with that step's other values.
    """

    activities: tuple[str, ...]
    controllable: tuple[str, ...]
    columns: dict[str, str]
    """What staff choose at each step."""
    values: dict[str, tuple[Value, ...]]
    costs: dict[str, float]

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The next-step model's classes. The first is the case's end."""
        return (Step(), *map(Step, self.activities), *self._chosen)

    @cached_property
    def arms(self) -> tuple[Step, ...]:
        return (Step(), *map(Step, dict.fromkeys((*self.controllable, *self.values))), *self._chosen)

    @cached_property
    def options(self) -> tuple[Step, ...]:
        waiting = (WAIT,) if self.controllable else ()
        return (
            *waiting,
            *(Step(each) for each in self.controllable if each not in self.values),
            *self._chosen,
        )

    @cached_property
    def _chosen(self) -> tuple[Step, ...]:
        return tuple(Step(activity, value) for activity, values in self.values.items() for value in values)

    @cached_property
    def arm_of_step(self) -> Ints:
        arms = {arm: index for index, arm in enumerate(self.arms)}
        return np.array([arms.get(step, 0) for step in self.steps])

    @cached_property
    def arm_costs(self) -> Floats:
        return np.array([self.costs.get(arm.activity or "", 0.0) for arm in self.arms])

    @cached_property
    def taken_by(self) -> Bools:
        """[option, arm]: whether the arm is a way to take the option."""
        idle = [arm.activity not in self.controllable for arm in self.arms]
        rows = [idle if option == WAIT else [arm == option for arm in self.arms] for option in self.options]
        return np.array(rows, bool).reshape(-1, len(self.arms))

    @cached_property
    def compared_with(self) -> Bools:
        """[option, arm]: whether the arm is part of the usual practice that the option would replace."""
        return self._alternatives(self.options)

    @cached_property
    def rivals(self) -> Bools:
        """[arm, arm]: the same for each arm."""
        return self._alternatives(self.arms)

    def _alternatives(self, steps: Sequence[Step]) -> Bools:
        rows = [
            [not self.is_conditional(step) or arm.activity == step.activity for arm in self.arms]
            for step in steps
        ]
        return np.array(rows, bool).reshape(-1, len(self.arms))

    def is_conditional(self, step: Step) -> bool:
        """Whether staff choose only how the step is done, if it comes."""
        return step != WAIT and step.activity not in self.controllable

    def event(self, option: Step) -> Event:
        """The option as the next event would hold it."""
        activity, value = option.activity or "", option.value
        if value is None:
            return Event(activity)
        column = self.columns[activity]
        if column == RESOURCE:
            return Event(activity, resource=as_text(value))
        return Event(activity, attributes={column: value})

    @cached_property
    def conditional_arms(self) -> Bools:
        return np.array([self.is_conditional(arm) for arm in self.arms])

    @cached_property
    def activity_of_step(self) -> Floats:
        """[step, activity], to add up the chances of an activity's values."""
        return np.array([[step.activity == each for each in self.activities] for step in self.steps], float)
