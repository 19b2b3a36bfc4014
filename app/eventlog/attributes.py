"""The other columns, as attributes of the events or of whole cases."""

from collections.abc import Sequence
from dataclasses import astuple
from datetime import time
from typing import NamedTuple

import polars as pl

from app.errors import InvalidLog
from app.eventlog.choosing import matching, require
from app.eventlog.columns import Roles
from app.eventlog.headers import plain
from app.eventlog.sections import TimeColumn
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource
from app.eventlog.timestamps import parse_moments
from app.eventlog.values import read_values


class AttributeColumn(NamedTuple):
    values: pl.Series
    """One a row of the table, under the name by which the attribute was asked for."""
    of_case: bool


def read_attributes(
    table: TextTable, roles: Roles, source: LogSource, columns: Sequence[str], optional: Sequence[str] | None
) -> list[AttributeColumn]:
    wanted = [(name, header) for name in columns for header in require(table, name)]
    wanted += [(name, header) for name in optional or () for header in matching(table, name)]
    texts = {header for name in source.text_columns for header in matching(table, name)}
    attributes: dict[tuple[str, bool], AttributeColumn] = {}

    def read(name: str, header: str) -> None:
        of_case = plain(header) != header
        if (name, of_case) not in attributes:
            if isinstance(name, TimeColumn):
                values = _iso_times(table, header, source)
            else:
                values = read_values(table, header, source.decimal, as_text=header in texts)
            attributes[name, of_case] = AttributeColumn(values.alias(name), of_case)

    for name, header in wanted:
        read(name, header)
    if optional is None:
        taken = {header for _, header in wanted}.union(*astuple(roles))
        for header in (header for header in table.frame.columns if header not in taken):
            try:
                read(plain(header), header)
            except InvalidLog as error:
                table.notes.append(f"{plain(header)!r} cannot be a feature as it is: {error}.")
    if missing := [name for name in optional or () if not matching(table, name)]:
        table.notes.append(f"The log has no column {', '.join(map(repr, missing))}.")
    return list(attributes.values())


def _iso_times(table: TextTable, header: str, source: LogSource) -> pl.Series:
    """A date without a time stays one."""
    (moments,) = parse_moments(table, [(header,)], source)
    local = moments.dt.convert_time_zone(source.timezone.key)
    is_date = (local.dt.time() == time()) & ~table.text(header).str.contains(":")
    times = moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
    return local.dt.date().cast(pl.String).zip_with(is_date.fill_null(False), times)


def per_step(values: pl.Series, rows: pl.DataFrame, steps: pl.DataFrame) -> pl.Series:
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


def per_case(values: pl.Series, rows: pl.DataFrame, steps: pl.DataFrame) -> pl.Series:
    """The first value on any of the case's rows, for each of its steps."""
    first = pl.col("value").first(ignore_nulls=True).over("case").alias(values.name)
    return rows.select("case", value=values.gather(rows["row"])).select(first).to_series()[steps["position"]]
