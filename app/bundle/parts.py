"""The parts of a bundle. Each capability brings its own, and the bundle knows them only as a `Part`."""

import copy
from typing import Any, ClassVar, Protocol, Self

from app.arrays import Files
from app.errors import Unsupported
from app.eventlog.task import Task


class Part(Protocol):
    absent: ClassVar[str] = "This model was trained before counterflow could answer that; train it again."
    """What a caller is told when the bundle lacks the part."""

    @classmethod
    def load(cls, parts: Parts) -> Self | None:
        """From `parts.files`; None where its own are not among them."""


class Parts:
    """A task's files. A part is loaded when it is first asked for, so a process holds only those it uses."""

    def __init__(self, task: Task, files: Files) -> None:
        self.task, self.files = task, files
        self._loaded: dict[type[Part], Any] = {}

    def find[SomePart: Part](self, kind: type[SomePart]) -> SomePart | None:
        if kind not in self._loaded:
            self._loaded[kind] = kind.load(self)
        part: SomePart | None = self._loaded[kind]
        return part

    def part[SomePart: Part](self, kind: type[SomePart]) -> SomePart:
        if (part := self.find(kind)) is None:
            raise Unsupported(kind.absent)
        return part

    def replacing(self, part: Part) -> Self:
        replaced = copy.copy(self)
        replaced._loaded = self._loaded | {type(part): part}
        return replaced

    def unloaded(self) -> Parts:
        """A copy that can be sent to another process."""
        return Parts(self.task, dict(self.files))
