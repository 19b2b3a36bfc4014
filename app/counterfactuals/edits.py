"""A counterfactual is a list of edits to a trace. Each kind of edit is one class.

Positions index the trace before any edit, and a list of edits is in the order of the result.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NotRequired, TypedDict

from app.counterfactuals import phrases
from app.declare.rule import quoted
from app.eventlog.trace import Trace

Op = Literal["insert", "delete", "replace", "move"]
Step = int | str
"""In an edited trace: the position of one of the trace's own events, or the activity of a new one."""
Effect = tuple[Op, str]
"""What happens to an activity, wherever in the trace that is."""


class EditOut(TypedDict):
    op: Op
    position: int
    activity: str
    was: NotRequired[str]
    to: NotRequired[int]


class EditedTrace:
    """A trace that is being edited."""

    def __init__(self) -> None:
        self._before: dict[int, list[Step]] = {}
        self._dropped: set[int] = set()

    def put(self, step: Step, before: int) -> None:
        self._before.setdefault(before, []).append(step)

    def drop(self, position: int) -> None:
        self._dropped.add(position)

    def steps(self, length: int) -> list[Step]:
        steps: list[Step] = []
        done = 0
        for position in sorted({*self._before, *self._dropped}):
            steps += [*range(done, position), *self._before.get(position, ())]
            done = position + (position in self._dropped)
        return [*steps, *range(done, length)]


@dataclass(frozen=True)
class Edit(ABC):
    op: ClassVar[Op]
    position: int
    activity: str

    @abstractmethod
    def apply(self, draft: EditedTrace) -> None: ...

    @abstractmethod
    def clause(self, trace: Trace, run: Sequence[Edit]) -> str:
        """The words for this edit, which is the first of a `run` of edits that are said together."""

    def continues(self, previous: Edit) -> bool:
        """Whether it is said together with the edit before it."""
        return False

    def as_json(self, submitted: Callable[[int], int]) -> EditOut:
        """`submitted` gives an event's position in the request, which need not be in time order."""
        return {"op": self.op, "position": submitted(self.position), "activity": self.activity}

    def smaller(self) -> Edit | None:
        """An edit that does only a part of this one."""
        return None

    @property
    def place(self) -> int:
        """The event at or before which it shows in the result."""
        return self.position

    @property
    def added(self) -> str | None:
        return None

    @property
    def removed(self) -> str | None:
        return None

    @property
    def effects(self) -> tuple[Effect, ...]:
        return ((self.op, self.activity),)

    @property
    def activities(self) -> set[str]:
        """All that it touches."""
        return {activity for _, activity in self.effects}


class Insert(Edit):
    """A new step before the event at `position`."""

    op = "insert"

    def apply(self, draft: EditedTrace) -> None:
        draft.put(self.activity, before=self.position)

    def clause(self, trace: Trace, run: Sequence[Edit]) -> str:
        steps = phrases.steps([edit.activity for edit in run], " then ")
        return f"{steps} added {phrases.place(trace, self.position)}"

    def continues(self, previous: Edit) -> bool:
        return isinstance(previous, Insert) and previous.position == self.position

    @property
    def added(self) -> str:
        return self.activity


class Delete(Edit):
    op = "delete"

    def apply(self, draft: EditedTrace) -> None:
        draft.drop(self.position)

    def clause(self, trace: Trace, run: Sequence[Edit]) -> str:
        if len(run) == 1:
            return f"{phrases.event(trace, self.position)} left out"
        steps = phrases.steps([edit.activity for edit in run], ", ")
        return f"steps {self.position + 1} to {run[-1].position + 1} ({steps}) left out"

    def continues(self, previous: Edit) -> bool:
        return isinstance(previous, Delete) and previous.position + 1 == self.position

    @property
    def removed(self) -> str:
        return self.activity


@dataclass(frozen=True)
class Replace(Edit):
    """A new step in place of the event at `position`, whose activity `was` another."""

    op = "replace"
    was: str

    def apply(self, draft: EditedTrace) -> None:
        draft.put(self.activity, before=self.position)
        draft.drop(self.position)

    def clause(self, trace: Trace, run: Sequence[Edit]) -> str:
        return f"{quoted(self.activity)} in place of {phrases.event(trace, self.position)}"

    def as_json(self, submitted: Callable[[int], int]) -> EditOut:
        return {**super().as_json(submitted), "was": self.was}

    def smaller(self) -> Edit:
        return Delete(self.position, self.was)

    @property
    def added(self) -> str:
        return self.activity

    @property
    def removed(self) -> str:
        return self.was

    @property
    def effects(self) -> tuple[Effect, ...]:
        return ("insert", self.activity), ("delete", self.was)


@dataclass(frozen=True)
class Move(Edit):
    """The event at `position` goes before the event at `to`, and keeps its resource and attributes."""

    op = "move"
    to: int

    def apply(self, draft: EditedTrace) -> None:
        draft.put(self.position, before=self.to)
        draft.drop(self.position)

    def clause(self, trace: Trace, run: Sequence[Edit]) -> str:
        return f"{phrases.event(trace, self.position)} moved {phrases.place(trace, self.to, 'to')}"

    def as_json(self, submitted: Callable[[int], int]) -> EditOut:
        return {**super().as_json(submitted), "to": submitted(self.to)}

    @property
    def place(self) -> int:
        return self.to


def apply_all(edits: Iterable[Edit], length: int) -> list[Step]:
    """What the edits make of a trace of `length` events."""
    draft = EditedTrace()
    for edit in edits:
        edit.apply(draft)
    return draft.steps(length)


def blocks(edits: Iterable[Edit]) -> list[list[Edit]]:
    """Runs of edits that have no kept event between them."""
    runs: list[list[Edit]] = []
    reach = -1
    for edit in edits:
        if edit.place > reach:
            runs.append([])
        runs[-1].append(edit)
        reach = edit.place + (edit.removed is not None)
    return runs
