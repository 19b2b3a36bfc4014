"""Read an event log: the file's cells, the part that each column plays, then events in order."""

from collections.abc import Sequence
from dataclasses import astuple

import polars as pl

from app.errors import InvalidLog
from app.eventlog.columns import Columns, Headers, find_columns, matching, require
from app.eventlog.formats.opening import open_table
from app.eventlog.headers import BUPAR_ORDER, plain
from app.eventlog.lifecycle import completed_steps
from app.eventlog.log import EventLog
from app.eventlog.table import Table
from app.eventlog.task import LogSource
from app.eventlog.timestamps import parse_moments
from app.eventlog.values import read_values


def read_log(source: LogSource, columns: Sequence[str] = (), optional: Sequence[str] | None = ()) -> EventLog:
    """Read a log whole, or raise InvalidLog.

    Its attributes are `columns`, and those of `optional` that it has. `optional=None` asks for all the others,
    and turns a fault in one of those into a note.
    """
    try:
        table = open_table(source, None if optional is None else [*columns, *optional])
        if table.frame.is_empty():
            raise InvalidLog("it has no events")
        roles = find_columns(table, source)
        if BUPAR_ORDER in table.frame.columns:
            _blank_na(table, keep=roles.case + roles.activity)
        rows = _ordered_rows(table, roles, source)
        steps = completed_steps(rows, table.notes)
        attributes = _attributes(table, roles, source, columns, optional)
    except InvalidLog as error:
        raise InvalidLog(f"Cannot read {source.path}: {error}") from error
    per_event = [
        _of_steps(values, rows, steps).alias(name)
        for name, header, values in attributes
        if plain(header) == header
    ]
    per_case = [
        _of_cases(values, rows, steps).alias(name)
        for name, header, values in attributes
        if plain(header) != header
    ]
    events = _events(rows, steps)
    return EventLog(
        events, pl.DataFrame(per_event), pl.DataFrame(per_case), roles, tuple(dict.fromkeys(table.notes))
    )


def _blank_na(table: Table, keep: Headers) -> None:
    """R writes every blank as NA. Elsewhere it may be a country or a code."""
    blanked = (
        column.set((column == "NA").fill_null(False), None)
        for column in table.frame
        if column.name not in keep
    )
    table.frame = table.frame.with_columns(blanked)


def _ordered_rows(table: Table, roles: Columns, source: LogSource) -> pl.DataFrame:
    """Every row of the file, by case and time. The order column breaks ties, and then the file's order."""
    case_id, activity = (
        _joined(table, roles.case, "case", "|"),
        _joined(table, roles.activity, "activity", "+"),
    )
    timestamp, start = _times(table, roles, source)

    def words(headers: Headers) -> pl.Series | pl.Expr:
        return table.text(headers[0]).str.normalize("NFC") if headers else pl.lit(None, pl.String)

    rows = pl.DataFrame({"case_id": case_id}).with_columns(
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        activity=activity.cast(pl.Categorical),
        timestamp=timestamp,
        start=start,
        resource=words(roles.resource).cast(pl.Categorical),
        lifecycle=words(roles.lifecycle).str.to_lowercase().cast(pl.Categorical),
        instance=words(roles.instance),
        order=read_values(table, roles.order[0], source.decimal or ".", as_text=False) if roles.order else 0,
    )
    rows = rows.with_columns(case=pl.col("row").first().over("case_id"))
    order = pl.col("order").cast(pl.String) if rows["order"].dtype == pl.Categorical else pl.col("order")
    return rows.sort("case", "timestamp", order, "row", nulls_last=True).with_row_index("position")


def _joined(table: Table, headers: Headers, key: str, joint: str) -> pl.Series:
    parts = pl.DataFrame(
        [table.text(header).str.normalize("NFC").alias(str(i)) for i, header in enumerate(headers)]
    )
    blank = parts.select(pl.all_horizontal(pl.all().is_null())).to_series()
    table.refuse(blank, lambda _: f"the {key} ({', '.join(map(repr, headers))}) is empty")
    if len(headers) == 1:
        return parts.to_series()
    part = pl.all()
    if key == "case":  # escaped, so that two different keys never join to the same id
        part = part.fill_null("").str.replace_all(r"[|\\]", r"\$0")
    return parts.select(pl.concat_str(part, separator=joint, ignore_nulls=True)).to_series()


def _times(table: Table, roles: Columns, source: LogSource) -> tuple[pl.Series, pl.Series]:
    none = pl.repeat(None, table.frame.height, dtype=pl.Float64, eager=True)
    moments = parse_moments(table, [headers for headers in (roles.timestamp, roles.start) if headers], source)
    timestamp, start, *_ = *map(_seconds, moments), none, none
    if roles.timestamp:
        table.refuse(
            timestamp.is_null(), lambda _: f"the timestamp ({', '.join(map(repr, roles.timestamp))}) is empty"
        )
    backwards = (start > timestamp).fill_null(False)
    if backwards.sum() > (start < timestamp).sum():
        table.refuse(
            backwards, lambda _: "the step ends before it starts; check `start` and `timestamp` in [log]"
        )
    if backwards.any():
        table.notes.append(f"Start times later than their step's end were left out: {backwards.sum():,}.")
    return timestamp, start.set(backwards, None)


def _seconds(moments: pl.Series) -> pl.Series:
    return pl.Series(moments.dt.epoch("us").to_numpy() / 1e6, nan_to_null=True)  # polars rounds differently


def _attributes(
    table: Table, roles: Columns, source: LogSource, columns: Sequence[str], optional: Sequence[str] | None
) -> list[tuple[str, str, pl.Series]]:
    """The name, header and values of each attribute."""
    wanted = [(name, header) for name in columns for header in require(table, name)]
    wanted += [(name, header) for name in optional or () for header in matching(table, name)]
    texts = {header for name in source.text_columns for header in matching(table, name)}

    def read(name: str, header: str) -> tuple[str, str, pl.Series]:
        return name, header, read_values(table, header, source.decimal, as_text=header in texts)

    attributes = [read(name, header) for name, header in dict.fromkeys(wanted)]
    if optional is None:
        taken = {header for _, header in wanted}.union(*astuple(roles))
        for header in (header for header in table.frame.columns if header not in taken):
            try:
                attributes.append(read(plain(header), header))
            except InvalidLog as error:
                table.notes.append(f"{plain(header)!r} cannot be a feature as it is: {error}.")
    return attributes


def _of_steps(values: pl.Series, rows: pl.DataFrame, steps: pl.DataFrame) -> pl.Series:
    """A step's own value, or else its start row's, or else the latest on the rows left out just before it."""
    ordered = values.gather(rows["row"])
    if steps.height == rows.height:
        return ordered
    stretch = steps["position"].search_sorted(rows["position"])
    known = rows.select("case", value=ordered, stretch=stretch)
    latest = known.select(pl.col("value").forward_fill().over("case", "stretch")).to_series()
    sources = (
        ordered.gather(steps["position"]),
        ordered.gather(steps["opened_by"]),
        latest.gather(steps["position"]),
    )
    return pl.select(pl.coalesce(*sources)).to_series()


def _of_cases(values: pl.Series, rows: pl.DataFrame, steps: pl.DataFrame) -> pl.Series:
    first = pl.col("value").first(ignore_nulls=True).over("case")
    return (
        rows.select("case", value=values.gather(rows["row"]))
        .select(first)
        .to_series()
        .gather(steps["position"])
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
