"""Cases as rows of text, under the headers and in the spellings that the model's task reads."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

import polars as pl

from app.eventlog.formats.formulas import ARM
from app.eventlog.sections import Names, TimeColumn
from app.eventlog.task import Task
from app.eventlog.trace import Event, Value, as_text
from app.export.seen import SeenCase
from app.impact.following import was_taken
from app.recommendations.given import Given

ADVICE, FOLLOWED, INFERRED = "counterflow:advice", "counterflow:followed", "counterflow:inferred"
ARMS = {True: "control", False: "advised", None: None}
KEY_PART = re.compile(r"((?:\\.|[^|])*)\|", re.DOTALL)

type Row = dict[str, str | None]


class ExportLayout:
    """Where the task names no column, the header is the one that a reader looks for first."""

    def __init__(self, task: Task, timed: bool, attributes: Sequence[str] = ()) -> None:
        self._task, log = task, task.log
        self._case = log.case or ("case:concept:name",)
        self._activity = log.activity or ("concept:name",)
        self._timestamp = _named(log.timestamp, "time:timestamp") if timed else ()
        self._start = _named(log.start, "start_timestamp") if timed else ()
        self._resource = "org:resource" if log.resource is None else log.resource
        self._attributes = tuple(dict.fromkeys((*task.columns, *attributes)))
        roles = (
            *self._case,
            *self._activity,
            *self._start,
            *self._timestamp,
            self._resource,
            log.lifecycle,
            log.order,
        )
        headers = (*filter(None, roles), *self._attributes, ARM, ADVICE, FOLLOWED, INFERRED)
        self._schema = dict.fromkeys(map(str, headers), pl.String)
        # A stated format lets ISO dates pass, unless it puts the year first too.
        stated = re.split(r"[T ]?%-?[HIkTRX]", log.date_format or "")[0]
        self._day = stated if stated.startswith("%Y") else "%Y-%m-%d"

    def frame(self, cases: Sequence[SeenCase]) -> pl.DataFrame:
        return pl.DataFrame([row for case in cases for row in self._rows(case)], self._schema)

    def _rows(self, case: SeenCase) -> Iterator[Row]:
        trace, log = case.trace, self._task.log
        of_case = {**self._key(trace.case_id or ""), ARM: ARMS[case.control]}
        for index, event in enumerate(trace.events):
            values = event.attributes if index else {**trace.attributes, **event.attributes}
            row: Row = {log.lifecycle or "": "complete", log.order or "": str(index)}
            row |= {name: self._cell(name, values[name]) for name in self._attributes if name in values}
            row |= self._step(event) | of_case
            if advice := case.advice.get(index + 1):
                sent = trace._replace(events=trace.events[: case.inferred_from])
                taken = was_taken(advice, index + 1, sent, self._task)
                row |= {ADVICE: _in_words(advice), FOLLOWED: None if taken is None else as_text(taken)}
            yield row | {INFERRED: "true" if index >= case.inferred_from else None}

    def _key(self, case_id: str) -> Row:
        """An id that was joined from several columns goes back into them."""
        parts = [re.sub(r"\\(.)", r"\1", part) for part in KEY_PART.findall(f"{case_id}|")]
        is_joined = len(parts) == len(self._case) > 1
        return dict(zip(self._case, parts if is_joined else [case_id], strict=False))

    def _step(self, event: Event) -> Row:
        """Blank parts of an activity are skipped on reading, so the first of its columns takes it whole."""
        row: Row = {self._resource: event.resource} if event.resource else {}
        for headers, seconds in ((self._start, event.start), (self._timestamp, event.timestamp)):
            if headers and seconds is not None:
                parts = self._day_and_clock(datetime.fromtimestamp(seconds, self._task.log.timezone))
                row |= zip(headers, parts if headers[1:] else [" ".join(parts)], strict=True)
        return row | dict.fromkeys(self._activity) | {self._activity[0]: event.activity}

    def _day_and_clock(self, moment: datetime) -> list[str]:
        return [moment.strftime(self._day), moment.isoformat().partition("T")[2]]

    def _cell(self, name: str, value: Value) -> str:
        text = as_text(value)
        if isinstance(name, TimeColumn):
            with suppress(ValueError):
                return " ".join(self._day_and_clock(datetime.fromisoformat(text))[: 1 + (":" in text)])
        return text if isinstance(value, str) else text.replace(".", self._task.log.decimal or ".")


def _named(headers: Names, usual: str) -> Names:
    return tuple(filter(None, headers)) if headers else (usual,)


def _in_words(advice: Given) -> str:
    details = [f"{name} = {as_text(value)}" for name, value in advice.attributes.items()]
    return ", ".join(filter(None, (advice.activity or "wait", advice.resource, *details)))
