"""Read an event log: the file's cells, the part that each column plays, then events in order."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import polars as pl

from app.errors import InvalidLog
from app.eventlog.attributes import per_case, per_step, read_attributes
from app.eventlog.blanks import blank_na
from app.eventlog.choosing import matching
from app.eventlog.columns import find_columns
from app.eventlog.cutoff import cut_off
from app.eventlog.engine_rows import Routing
from app.eventlog.engine_table import mark_steps
from app.eventlog.formats.opening import open_table
from app.eventlog.lifecycle import completed_steps, tells_steps_apart
from app.eventlog.log import EventLog
from app.eventlog.rows import ordered_rows
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource, read_task

COLUMN_KEYS = ("case", "activity", "timestamp", "start", "resource", "lifecycle", "order")


def read_log(
    source: LogSource,
    columns: Sequence[str] = (),
    optional: Sequence[str] | None = (),
    known: Collection[str] = (),
    until: datetime | None = None,
) -> EventLog:
    """Read a log whole, or as it stood at `until`, or raise InvalidLog.

    Its attributes are `columns`, and those of `optional` that it has. `optional=None` asks for all the
    others, and turns a fault in one of those into a note. Of an engine's events, the `known` are steps.
    """
    with _naming(source.path):
        table = open_table(source, None if optional is None else [*columns, *optional])
        return _read(table, source, columns, optional, known, until)


def read_without_task(source: LogSource) -> tuple[LogSource, EventLog]:
    """A log with all its columns, and how it was read: a lifecycle that names steps joins the activity."""
    with _naming(source.path):
        table = open_table(source, None)
        if not (source.activity or source.lifecycle or table.frame.is_empty()):
            roles = find_columns(table, source)
            step = roles.activity + roles.lifecycle
            if roles.lifecycle and not roles.kind and tells_steps_apart(*map(table.names, step)):
                source = source.model_copy(update={"activity": step})
                table.notes.append(
                    f"{step[1]!r} tells steps apart, so it is part of the activity. "
                    "Set `activity` to read the log otherwise."
                )
        return source, _read(table, source, (), None, ())


def read_like(
    trained: LogSource,
    path: Path,
    columns: Sequence[str] = (),
    optional: Sequence[str] = (),
    categories: Sequence[str] = (),
    known: Collection[str] = (),
) -> EventLog:
    """Read another log as a model's own was read, as far as that applies, or else as a task file says."""
    source = source_like(trained, path)
    source = source.model_copy(update={"text_columns": (*source.text_columns, *categories)})
    with _naming(source.path):
        table = open_table(source, [*columns, *optional])
        return _read(table, _without_absent_columns(source, table), columns, optional, known)


def source_like(trained: LogSource, path: Path) -> LogSource:
    if path.suffix.lower() == ".toml":
        return read_task(path).log
    of_the_format = () if _kind(path) == _kind(trained.path) else ("sheet", "encoding", "decimal")
    return trained.model_copy(update={"path": path, **dict.fromkeys(of_the_format)})


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".zip")).suffix


def _without_absent_columns(source: LogSource, table: TextTable) -> LogSource:
    """Another export of the same process may use the usual headers where the first did not."""
    defaults = {}
    for key in COLUMN_KEYS:
        value = getattr(source, key)
        names = [value] if isinstance(value, str) else list(value or ())
        if any(names) and not any(matching(table, name) for name in names):
            defaults[key] = LogSource.model_fields[key].default
            table.notes.append(
                f"The log has no column {names[0]!r}, so the usual headers were tried for `{key}`."
            )
    return source.model_copy(update=defaults)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidLog as error:
        raise InvalidLog(f"Cannot read {path}: {error}") from error


def _read(
    table: TextTable,
    source: LogSource,
    columns: Sequence[str],
    optional: Sequence[str] | None,
    known: Collection[str],
    until: datetime | None = None,
) -> EventLog:
    if table.frame.is_empty():
        raise InvalidLog("it has no events")
    roles = find_columns(table, source)
    blank_na(table, roles)
    rows = ordered_rows(table, roles, source)
    rows, open_at = cut_off(table, rows, source, until) if until else (rows, {})
    rows, routing = mark_steps(rows, {*known, *source.finished_when}) if roles.kind else (rows, Routing())
    steps = completed_steps(rows, table.notes)
    attributes = read_attributes(table, roles, source, columns, optional)
    return EventLog(
        _events(rows, steps),
        pl.DataFrame([per_step(values, rows, steps) for values, of_case in attributes if not of_case]),
        pl.DataFrame([per_case(values, rows, steps) for values, of_case in attributes if of_case]),
        roles,
        tuple(table.headers),
        tuple(dict.fromkeys(table.notes)),
        routing,
        open_at,
    )


def _events(rows: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    return steps.select(
        "case",
        "case_id",
        "activity",
        "timestamp",
        pl.coalesce("start", rows["timestamp"].gather(steps["opened_by"])),
        pl.coalesce("resource", rows["resource"].gather(steps["opened_by"])),
    )
