"""The task file: which log to learn from and which outcome is undesired."""

import re
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from app.errors import InvalidTask
from app.eventlog.actions import RESOURCE, Actions, Worth
from app.eventlog.decoding import decode
from app.eventlog.outcomes.kinds import AnyOutcome
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.sections import Names, Section
from app.eventlog.trace import Trace


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise ValueError("may hold only letters, digits, _, . and -, since it names a folder and a URL")
    return name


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

    @property
    def final_steps(self) -> Names:
        """Those that end a case for good."""
        return self.finished_when if self.ends_at == "finish" else ()

    def close(self, trace: Trace) -> Trace:
        """A logged trace, marked as finished if it is, and without what came after its end."""
        if not self.finished_when:
            return trace._replace(finished=trace.as_of is None)  # It has one where the log was cut off.
        if (finish := trace.first(self.finished_when)) is None:
            return trace
        if self.final_steps:
            return _cut_after(trace, finish)._replace(finished=True, may_resume=False)
        return trace._replace(finished=True, may_resume=not trace.finished)

    def has_finishing_step(self, trace: Trace) -> bool:
        return trace.first(self.finished_when) is not None

    def end_of(self, trace: Trace) -> float | None:
        """When a request's finished trace ended: at its last event, or with no finishing step at `as_of`."""
        last = self.until_end(trace).events[-1].timestamp
        if last is None or trace.as_of is None or self.has_finishing_step(trace):
            return last
        return max(last, trace.as_of)

    def until_end(self, trace: Trace) -> Trace:
        """Where a case ends at its finish, neither later events nor later silence are part of it."""
        finish = trace.first(self.final_steps) if self.final_steps else None
        return trace if finish is None else _cut_after(trace, finish)


def _cut_after(trace: Trace, finish: int) -> Trace:
    return trace._replace(events=trace.events[: finish + 1], as_of=None)


class Features(Section):
    attributes: Names = ()
    known_at_start: Names = ()
    allow_leaks: Names = ()


class Task(Section):
    name: Annotated[str, AfterValidator(_folder_name)]
    log: LogSource
    outcome: AnyOutcome
    features: Features = Features()
    actions: Actions = Actions()
    value: Worth = Worth()

    @field_validator("outcome")
    @classmethod
    def _outcome_knows_its_log(cls, outcome: Outcome, info: ValidationInfo) -> Outcome:
        log = info.data.get("log")
        return outcome.in_log(log.timezone, log.final_steps) if log else outcome

    @model_validator(mode="after")
    def _results_are_no_features(self) -> Self:
        for role, name in (
            ("the outcome", self.outcome.label_column),
            ("the case's worth", self.value.attribute),
        ):
            if name in self.features.attributes + self.features.known_at_start:
                raise ValueError(f"{name!r} is {role}, so it cannot be a feature")
        return self

    @model_validator(mode="after")
    def _actions_are_possible(self) -> Self:
        not_chosen = {self.outcome.label_column, self.value.attribute, *self.features.known_at_start}
        self.actions.refuse_contradictions(self.value, not_chosen | {self.outcome.limit_column})
        if self.log.resource == "" and RESOURCE in self.actions.choose.values():
            raise ValueError('actions.choose: staff cannot choose who does a step, since log.resource is ""')
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The attributes to read from the log."""
        features = self.features.attributes + self.features.known_at_start
        named = (
            self.outcome.limit_column,
            *features,
            self.outcome.label_column,
            *self.actions.columns,
            self.value.attribute,
        )
        return tuple(dict.fromkeys(filter(None, named)))

    def lost_in_silence(self, trace: Trace) -> bool:
        """Whether a request's finished trace had passed its deadline by the `as_of` at which it ended."""
        if not (trace.finished and trace.as_of and trace.timed and self.outcome.needs_times):
            return False
        return bool(self.outcome.settled(trace._replace(finished=False, as_of=self.log.end_of(trace))))

    def in_control_group(self, case_id: str | None) -> bool:
        """By a hash, so that replicas, later versions and `score` all agree. Never change it."""
        if case_id is None or not self.actions.control_group:
            return False
        digest = sha256(f"{self.name}:{case_id}".encode()).digest()
        return int.from_bytes(digest[:6]) < self.actions.control_group * 2**48

    def with_paths(self, log: Path, rules: Path | None) -> Task:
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
