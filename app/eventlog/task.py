"""The task file: which log to learn from and which outcome is undesired."""

import re
import tomllib
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from app.errors import InvalidTask
from app.eventlog.decoding import decode
from app.eventlog.trace import Trace, Value

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


def _duration(value: object) -> object:
    """A bare 14 would pass for seconds."""
    if isinstance(value, timedelta) or (isinstance(value, str) and value.startswith("P")):
        return value
    raise ValueError('must be an ISO 8601 duration in quotes, such as "P14D" or "PT36H"')


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise ValueError("may hold only letters, digits, _, . and -, since it names a folder and a URL")
    return name


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                close = get_close_matches(key.lower(), cls.model_fields, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key {key!r}; {hint}")
        return given


class LogSource(Section):
    path: Path
    case: Names = ()
    activity: Names = ()
    timestamp: Names = ()
    start: Names = ()
    resource: str | None = None
    lifecycle: str | None = None
    order: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    text_columns: Names = ()
    date_format: str | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")
    finished_when: Names = ()
    ends_at: Literal["last_event", "finish"] = "last_event"

    @model_validator(mode="after")
    def _finish_is_defined(self) -> Self:
        if self.ends_at == "finish" and not self.finished_when:
            raise ValueError('ends_at = "finish" needs finished_when')
        return self

    def close(self, trace: Trace) -> Trace:
        """A logged trace, marked as finished if it is, and without what came after its end."""
        if not self.finished_when:
            return trace._replace(finished=True)
        finishes = trace.first(self.finished_when) is not None
        return self.until_end(trace)._replace(finished=True) if finishes else trace

    def until_end(self, trace: Trace) -> Trace:
        """Where a case ends at its finish, neither later events nor later silence are part of it."""
        finish = trace.first(self.finished_when) if self.ends_at == "finish" else None
        return trace if finish is None else trace._replace(events=trace.events[: finish + 1], as_of=None)


class Outcome(Section):
    activity: Names = ()
    attribute: str | None = None
    equals: Value | None = None
    longer_than: Annotated[timedelta, Field(gt=timedelta(0)), BeforeValidator(_duration)] | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum(map(bool, (self.activity, self.attribute, self.longer_than))) != 1:
            raise ValueError("give exactly one of activity, attribute and longer_than")
        if (self.attribute is None) != (self.equals is None):
            raise ValueError("attribute and equals go together")
        return self

    @property
    def deadline(self) -> float | None:
        """Seconds that a case may take."""
        return self.longer_than.total_seconds() if self.longer_than else None

    def before(self, trace: Trace) -> Trace:
        """The trace up to the outcome activity, which a model must never learn from."""
        position = trace.first(self.activity) if self.activity else None
        return trace if position is None else trace._replace(events=trace.events[:position])


class Features(Section):
    attributes: Names = ()
    known_at_start: Names = ()
    allow_leaks: Names = ()


class Actions(Section):
    controllable: Names | None = None
    rules: Path | None = None


class Task(Section):
    name: Annotated[str, AfterValidator(_folder_name)]
    log: LogSource
    outcome: Outcome
    features: Features = Features()
    actions: Actions = Actions()

    @model_validator(mode="after")
    def _outcome_is_no_feature(self) -> Self:
        if self.outcome.attribute in self.features.attributes + self.features.known_at_start:
            raise ValueError(f"{self.outcome.attribute!r} is the outcome, so it cannot be a feature")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The attributes to read from the log."""
        label = (self.outcome.attribute,) if self.outcome.attribute else ()
        return tuple(dict.fromkeys(self.features.attributes + self.features.known_at_start + label))

    def with_paths(self, log: Path, rules: Path | None) -> "Task":
        return self.model_copy(
            update={
                "log": self.log.model_copy(update={"path": log}),
                "actions": self.actions.model_copy(update={"rules": rules}),
            }
        )


def read_task(path: Path) -> Task:
    """Read a task file; the paths in it are relative to the file."""
    try:
        if (text := decode(path.read_bytes())) is None:
            raise ValueError("it is not text in UTF-8")
        task = Task.model_validate(tomllib.loads(str(text)))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'task'}: {fault['msg']}" for fault in error.errors())
        raise InvalidTask(f"{path}: {'; '.join(faults)}".replace("Value error, ", "")) from error
    except (OSError, ValueError) as error:
        raise InvalidTask(f"Cannot read the task file {path}: {error}") from error
    rules = task.actions.rules
    return task.with_paths(path.parent / task.log.path, path.parent / rules if rules else None)
