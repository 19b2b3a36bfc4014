"""The task's [actions] and [value]: what staff can do, and what a case is worth."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from app.errors import CannotTrain
from app.eventlog.sections import Names, Section
from app.eventlog.trace import Trace

RESOURCE = "resource"
"""In `choose` and in the worklist's filters, it stands for who does the step."""


class Actions(Section):
    controllable: Names | None = None
    choose: dict[str, str] = Field(default_factory=dict)
    costs: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = Field(default_factory=dict)
    rules: Path | None = None
    control_group: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.0

    @model_validator(mode="after")
    def _only_controllable_steps_cost(self) -> Self:
        for activity in self.costs:
            if activity not in (self.controllable or ()):
                raise ValueError(
                    f"costs names {activity!r}, which staff cannot leave: it is not controllable"
                )
        return self

    @property
    def activities(self) -> Names:
        return tuple(dict.fromkeys((*(self.controllable or ()), *self.choose)))

    @property
    def columns(self) -> Names:
        return tuple(column for column in self.choose.values() if column != RESOURCE)

    def refuse_contradictions(self, worth: Worth, not_chosen: Collection[str | None]) -> None:
        """`not_chosen` are the columns that hold a result or the deadline, or are known from the start."""
        for activity, column in self.choose.items():
            if column in not_chosen:
                raise ValueError(
                    f"actions.choose: staff cannot choose {column!r} at {activity!r}, since the task "
                    "makes it a result or known at the start, or sets the deadline by it"
                )
        if worth == Worth() and max(self.costs.values(), default=0) >= 1:
            raise ValueError(
                "actions.costs: with no [value], a bad ending costs 1, so a step that costs as much could "
                "never pay. Say what a bad ending is worth, as in value.undesired = -400"
            )


class Worth(Section):
    attribute: str | None = None
    undesired: Annotated[float, Field(allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if self.attribute is not None and self.undesired is not None:
            raise ValueError("give attribute or undesired, not both")
        if self.undesired is not None and self.undesired >= 0:
            raise ValueError("undesired must be below 0, which is the worth of a good ending")
        return self

    @property
    def stake(self) -> float:
        """What a bad ending loses, beyond what the attribute counts."""
        return 0.0 if self.attribute else -(self.undesired or -1.0)

    def recorded(self, trace: Trace) -> float | None:
        """The attribute's last value: None if the case has none, and 0 if the task names no attribute."""
        if self.attribute is None:
            return 0.0
        value = trace.latest_attributes.get(self.attribute)
        return None if isinstance(value, str | bool) else value

    def require_recorded(self, traces: Iterable[Trace]) -> None:
        recorded = [self.recorded(trace) is not None for trace in traces]
        if 2 * sum(recorded) < len(recorded):
            raise CannotTrain(
                f"value.attribute: {self.attribute!r} must hold a number, and only {sum(recorded)} of "
                f"{len(recorded)} cases have one"
            )
