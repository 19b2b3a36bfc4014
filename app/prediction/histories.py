"""The activity histories of Camunda 7, Camunda 8 and Flowable, exactly as their REST APIs return them."""

from collections.abc import Collection
from datetime import tzinfo
from operator import attrgetter
from typing import Any, NamedTuple

from pydantic import AliasChoices, AliasPath, BaseModel, Field, StrictInt, ValidationError

from app.api.fields import Moment, OptionalText, seconds
from app.api.validation import faults
from app.errors import InvalidTrace
from app.eventlog.engine_rows import CANCELLED, END, ORDER, Element, steps_among
from app.eventlog.trace import Event


def _either(*names: str | AliasPath, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


class Row(BaseModel):
    """One element that the engine entered. The names of Camunda 7 and Flowable come before Camunda 8's."""

    kind: str = _either("activityType", "type")
    element: OptionalText = _either("activityId", "elementId", "flowNodeId")
    name: OptionalText = _either("activityName", "elementName", "flowNodeName", default=None)
    start: Moment = _either("startTime", "startDate")
    end: Moment | None = _either("endTime", "endDate", default=None)
    process: OptionalText = _either("processInstanceId", "processInstanceKey", default=None)
    root: OptionalText = _either("rootProcessInstanceId", "rootProcessInstanceKey", default=None)
    assignee: OptionalText = None
    canceled: bool | None = None
    delete_reason: str | None = _either("deleteReason", default=None)
    state: str = "COMPLETED"

    def as_element(self, known: Collection[str]) -> Element:
        """Under its name, unless it has none or the model knows only its id."""
        names = [name for name in (self.name, self.element) if name] or [""]
        cancelled = bool(self.canceled or self.delete_reason) or self.state.lower() in CANCELLED
        return Element(self.kind, next((name for name in names if name in known), names[0]), cancelled)


class Camunda8(BaseModel):
    """As the Orchestration Cluster API pages it, or else the older Operate API."""

    items: list[Row]
    total: StrictInt = _either(AliasPath("page", "totalItems"), "total")
    more: bool | None = _either(AliasPath("page", "hasMoreTotalItems"), default=None)


class Flowable(BaseModel):
    data: list[Row]
    total: StrictInt


class Camunda7(BaseModel):
    history: list[Row]


class EngineStep(NamedTuple):
    activity: str
    timestamp: float
    start: float
    resource: str | None
    ends_case: bool


def events_from_history(history: Any, zone: tzinfo, known: Collection[str]) -> tuple[Event, ...]:
    """The rows that are steps to a model with the `known` activities."""
    rows = _rows(history)
    if len({row.process for row in rows}) > 1 and len({row.root or row.process for row in rows}) > 1:
        raise InvalidTrace("history: it mixes several process instances; ask the engine for one")
    ended = [(row, row.as_element(known), seconds(row.end, zone)) for row in rows if row.end]
    steps = steps_among({element for _, element, _ in ended}, known)
    # The nodes of a cluster may disagree about the time by more than a short task takes.
    timed = (
        EngineStep(element.name, end, min(seconds(row.start, zone), end), row.assignee, element.is_a(END))
        for row, element, end in ended
        if element in steps
    )
    return tuple(Event(*step[:4]) for step in sorted(timed, key=attrgetter(*ORDER)))


def _rows(history: Any) -> list[Row]:
    try:
        if isinstance(history, list):
            return Camunda7(history=history).history
        if isinstance(history, dict) and "items" in history:
            found, page_size = Camunda8.model_validate(history), "page.limit" if "page" in history else "size"
            return _whole(found.items, found.total + bool(found.more), page_size)
        if isinstance(history, dict) and "data" in history:
            page = Flowable.model_validate(history)
            return _whole(page.data, page.total, "size")
    except ValidationError as error:
        fault = next(faults(error.errors()))
        field = fault["field"] if isinstance(history, list) else f"history.{fault['field']}"
        raise InvalidTrace(f"{field}: {fault['message']}") from error
    raise InvalidTrace(
        "history: it must be Camunda 7's list, or an object with Camunda 8's `items` or Flowable's `data`"
    )


def _whole(rows: list[Row], total: int, page_size: str) -> list[Row]:
    if len(rows) < total:
        raise InvalidTrace(
            f"history: it is truncated, one page with {len(rows)} of {total} rows; "
            f"ask the engine for all of them with a larger `{page_size}`"
        )
    return rows
