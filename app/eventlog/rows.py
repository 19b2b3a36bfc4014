"""The rows of a table as cases, activities and times, in the order in which they happened."""

from datetime import UTC, datetime

import polars as pl

from app.eventlog.choosing import Headers
from app.eventlog.columns import Roles
from app.eventlog.engine_rows import ORDER
from app.eventlog.engine_table import element_columns, element_names
from app.eventlog.lifecycle import read_transitions
from app.eventlog.table import NO_NAME, TextTable, categories
from app.eventlog.task import LogSource
from app.eventlog.timestamps import parse_moments
from app.eventlog.values import read_values

EARLIEST, LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1900, 2200))
NEARLY_ALL = 0.95
ROUNDED_BY_EXCEL = r"^\d([.,]\d+)?E\+\d\d$"


def ordered_rows(table: TextTable, roles: Roles, source: LogSource) -> pl.DataFrame:
    """Every row of the file, by case and time."""
    case_id = _joined(table, roles.case, "case", "|")
    unnamed = element_names(table, roles) if roles.kind else None
    activity = _joined(table, roles.activity, "activity", "+", unnamed)
    end, start = _times(table, roles, source)

    nothing = pl.lit(None, categories())
    rows = pl.DataFrame({"case_id": case_id}).with_columns(
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        activity=activity.cast(categories()),
        timestamp=end.fill_null(start),
        running=end.is_null() & start.is_not_null(),
        start=start,
        resource=table.names(roles.resource[0], then=_persons) if roles.resource else nothing,
        lifecycle=read_transitions(table, roles.lifecycle[0]) if roles.lifecycle else nothing,
        instance=table.names(roles.instance[0]) if roles.instance else pl.lit(None, pl.String),
        order=read_values(table, roles.order[0], source.decimal or ".", as_text=False) if roles.order else 0,
        routing=False,
        **element_columns(table, roles) if roles.kind else {"ends_case": False},
    )
    rows = rows.with_columns(case=pl.col("row").first().over("case_id"))
    return _in_order(rows, table.notes).with_row_index("position")


def _persons(names: pl.Series) -> pl.Series:
    return names.replace(NO_NAME, None).cast(categories())


def _in_order(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Ties go by the order column, then as an engine's do, then in the direction that the file runs."""
    order = pl.col("order").cast(pl.String) if rows["order"].dtype == pl.Categorical else pl.col("order")
    time, start, ends_case = map(pl.col, ORDER)
    keys, row = ("case", time, order, start.fill_null(time), ends_case), pl.col("row").cast(pl.Int64)
    rows = rows.sort(*keys, row, nulls_last=True)
    moves = row.diff().filter(pl.col("case") == pl.col("case").shift(), time.diff() > 0)
    if rows.select((moves < 0).sum() > NEARLY_ALL * moves.len()).item():
        notes.append("The file lists the newest events first, so those at one time were read bottom up.")
        return rows.sort(*keys, -row, nulls_last=True)
    return rows


def _joined(
    table: TextTable, headers: Headers, key: str, joint: str, unnamed: pl.Series | None = None
) -> pl.Series:
    parts = pl.DataFrame([table.names(header).alias(str(i)) for i, header in enumerate(headers)])
    if unnamed is not None:
        parts = parts.with_columns(parts.to_series().replace(NO_NAME, None).fill_null(unnamed))
    blank = parts.select(pl.all_horizontal(pl.all().is_null())).to_series()
    table.refuse(blank, lambda _: f"the {key} ({', '.join(map(repr, headers))}) is empty")
    for column in parts if key == "case" else ():
        rounded = column.str.contains(ROUNDED_BY_EXCEL)
        table.refuse(rounded, lambda _: "Excel has rounded the case id, as in 4.5E+11; export it as text")
    if len(headers) == 1:
        return parts.to_series()
    part = pl.all()
    if key == "case":  # escaped, so that two different keys never join to the same id
        part = part.fill_null("").str.replace_all(r"[|\\]", r"\$0")
    return parts.select(pl.concat_str(part, separator=joint, ignore_nulls=True)).to_series()


def _times(table: TextTable, roles: Roles, source: LogSource) -> tuple[pl.Series, pl.Series]:
    """Each row's end and start. A step that was still running has only a start."""
    none = pl.repeat(None, table.frame.height, dtype=pl.Float64, eager=True)
    if not roles.timestamp:
        table.notes.append("There are no timestamps: events stay in file order, and no times are predicted.")
        return none, none
    moments = parse_moments(table, [headers for headers in (roles.timestamp, roles.start) if headers], source)
    end, start, *_ = *map(_seconds, moments), none
    name = ", ".join(map(repr, roles.timestamp))
    # Where most rows have no end, they are not all still running: the column is the wrong one.
    untimed = end.is_null() & (start.is_null() | (end.null_count() > len(end) / 2))
    table.refuse(untimed, lambda _: f"the timestamp ({name}) is empty")
    table.refuse(
        ~end.is_between(EARLIEST, LATEST), lambda _: f"the timestamp ({name}) is not between 1900 and 2199"
    )
    backwards = (start > end).fill_null(False)
    if backwards.sum() > (start < end).sum():
        table.refuse(
            backwards, lambda _: "the step ends before it starts; check `start` and `timestamp` in [log]"
        )
    if backwards.any():
        table.notes.append(f"Start times later than their step's end were left out: {backwards.sum():,}.")
    return end, start.set(backwards, None)


def _seconds(moments: pl.Series) -> pl.Series:
    return pl.Series(moments.dt.epoch("us").to_numpy() / 1e6, nan_to_null=True)  # polars rounds differently
