"""Which of a process engine's rows are steps, and in what order: one rule for its table and its history."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from app.eventlog.headers import fold

ORDER = ("timestamp", "start", "ends_case")
"""Steps are sorted by these. An end event follows a task of no length at the same moment."""
CANCELLED = ("2", "true", "t", "terminated", "canceled", "cancelled")  # 2 is Camunda 7's ACT_INST_STATE_

TASK = re.compile(r"(task|callactivity)$")
START, END, BOUNDARY, GATEWAY = map(re.compile, ("start.*event$", "endevent$", "boundary", "gateway$"))
EVENT = re.compile(r"event$|boundary|^intermediate")
ONLY_IN_BPMN = re.compile(r"^((user|service|script)task|startevent|(exclusive|parallel)gateway)$")


class Element(NamedTuple):
    """What a row says of the BPMN element that the engine entered and left."""

    kind: str
    name: str
    cancelled: bool

    def is_a(self, kind: re.Pattern[str]) -> bool:
        return is_kind(self.kind, kind)


def is_kind(spelling: str, kind: re.Pattern[str]) -> bool:
    """Camunda 8 writes USER_TASK for userTask."""
    return bool(kind.search(fold(spelling)))


def steps_among(elements: Collection[Element], known: Collection[str]) -> set[Element]:
    """Completed tasks, and the events and gateways that the task or the model knows by name."""
    named = [e for e in elements if e.name in known and (e.is_a(EVENT) or e.is_a(GATEWAY))]
    # A model that knows such rows learnt from a table with nothing left out, cancelled tasks included.
    knows_every_row = any(e.is_a(START) for e in named) and any(
        e.is_a(GATEWAY) or e.is_a(BOUNDARY) for e in named
    )
    tasks = (e for e in elements if e.is_a(TASK))
    # An end event that throws an error is itself marked as cancelled.
    return {e for e in (*tasks, *named) if not e.cancelled or e.is_a(END) or knows_every_row}


class Routing(BaseModel, frozen=True):
    """What was left out of a model's table, so that the same rows can be left out of bare events."""

    names: tuple[str, ...] = ()
    interruptions: tuple[tuple[str, str], ...] = ()
    """A task and the boundary event after it, where that always meant that the task was cancelled."""

    def steps(self, activities: Sequence[str]) -> list[int]:
        """The positions of those that are steps."""
        names, interruptions = set(self.names), set(self.interruptions)
        pairs = zip(activities, [*activities[1:], None], strict=False)
        return [
            position
            for position, pair in enumerate(pairs)
            if pair[0] not in names and pair not in interruptions
        ]
