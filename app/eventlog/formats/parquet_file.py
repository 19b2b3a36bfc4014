"""Parquet."""

import polars as pl

from app.errors import InvalidLog
from app.eventlog.limits import check_shape
from app.eventlog.table import TextTable, column_names, compact


def read_parquet(data: bytes) -> TextTable:
    try:
        cells = pl.scan_parquet(data)
        schema = cells.collect_schema()
        check_shape(cells.select(pl.len()).collect().item(), len(schema))
        columns = zip(schema.dtypes(), column_names(schema.names()), strict=True)
        flat = [
            _as_text(pl.nth(i), kind).alias(name)
            for i, (kind, name) in enumerate(columns)
            if not kind.is_nested()
        ]
        return TextTable(compact(cells.select(flat)), lambda row: f"row {row + 1}")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InvalidLog(f"it is not readable Parquet: {str(error).splitlines()[0]}") from error


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Duration:
        return (column.dt.total_microseconds() / 1e6).cast(pl.String)
    if kind == pl.Time:
        return column.dt.to_string("%H:%M:%S%.f")
    if kind.is_float():  # pandas stores whole numbers as floats once a column has a blank
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)
