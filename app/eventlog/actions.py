"""The task's [actions] and [value]: what staff can do, and what a case is worth."""

from pathlib import Path

from app.eventlog.sections import Names, Section


class Actions(Section):
    controllable: Names | None = None
    rules: Path | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return ()


class Worth(Section):
    attribute: str | None = None
