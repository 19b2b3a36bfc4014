"""An engine's activity table, such as ACT_HI_ACTINST, under the rule of engine_rows.py."""

from collections.abc import Collection

import polars as pl

from app.eventlog.columns import Roles
from app.eventlog.engine_rows import BOUNDARY, CANCELLED, END, TASK, Element, Routing, is_kind, steps_among
from app.eventlog.headers import fold
from app.eventlog.table import NO_NAME, TextTable, translated


def element_columns(table: TextTable, roles: Roles) -> dict[str, pl.Series]:
    """For each row, its element's `kind`, whether it was `cancelled`, and whether it `ends_case`."""
    kind = table.names(roles.kind[0]).fill_null("")
    cancelled = pl.repeat(False, len(kind), eager=True)
    for header in roles.cancelled:
        cells = table.names(header).replace(NO_NAME, None).str.to_lowercase()
        cells = (
            cells.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).cast(pl.String).fill_null(cells)
        )
        if fold(header) != "deletereason":
            cancelled |= cells.is_in([*CANCELLED, "1"] if fold(header) in CANCELLED else CANCELLED)
        elif cells.count():
            cancelled |= cells.is_not_null()
            table.notes.append(
                f"{header!r} marks cancelled tasks, which Flowable's API does not. If the model will be "
                "sent that API's `history`, leave the column out of the export."
            )
    kinds = kind.unique()
    ends_case = translated(kind, kinds, pl.Series([is_kind(each, END) for each in kinds]))
    return {"kind": kind, "cancelled": cancelled.fill_null(False), "ends_case": ends_case}


def element_names(table: TextTable, roles: Roles) -> pl.Series:
    """What a row without a name goes by: its id, or else its kind, unless it is a task."""
    kind = table.names(roles.kind[0])
    unnamed = kind.set(kind.is_in([k for k in kind.unique().drop_nulls() if is_kind(k, TASK)]), None)
    return table.names(roles.element[0]).fill_null(unnamed) if roles.element else unnamed


def mark_steps(rows: pl.DataFrame, known: Collection[str]) -> tuple[pl.DataFrame, Routing]:
    """The rows, with `routing` set on those that are no steps. End events stay, as possible outcomes."""
    keys = rows.select("kind", pl.col("activity").cast(pl.String), "cancelled")
    distinct = keys.unique()
    elements = list(map(Element._make, distinct.rows()))
    steps = steps_among(elements, {*known, *(e.name for e in elements if e.is_a(END))})
    verdicts = distinct.with_columns(routing=pl.Series([e not in steps for e in elements]))
    rows = rows.with_columns(
        keys.join(verdicts, on=keys.columns, how="left", maintain_order="left")["routing"]
    )
    names = {e.name for e in elements} - {e.name for e in elements if e in steps or e.is_a(TASK)}
    boundaries = [e.name for e in elements if e.is_a(BOUNDARY)]
    return rows, Routing(names=tuple(sorted(names)), interruptions=_interruptions(rows, boundaries))


def _interruptions(rows: pl.DataFrame, boundaries: list[str]) -> tuple[tuple[str, str], ...]:
    activity = pl.col("activity").cast(pl.String)
    following = pl.when(pl.col("case") == pl.col("case").shift(-1)).then(activity.shift(-1))
    pairs = rows.select(activity, event=following, dropped=pl.col("cancelled") & pl.col("routing"))
    always = (
        pairs.filter(pl.col("event").is_in(boundaries)).group_by("activity", "event").agg(pl.all("dropped"))
    )
    return tuple(sorted(always.filter("dropped").select("activity", "event").rows()))
