"""A file's cells as text, whatever its format."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

import numpy as np
import polars as pl

from app.errors import InvalidLog
from app.eventlog.headers import fold
from app.eventlog.trace import PADDING

HEAD_ROWS = 50
NULLS = ["NULL", "null", "\\N", "nan", "NaN", "<NA>", "#N/A"]  # a blank from a database, pandas or Excel
NO_NAME = [*NULLS, "None", "none", "NONE", "N/A", "n/a"]  # these may be categories, but name nobody
KEPT_AS_TEXT = r'^="(.+)"$'  # how an export stops Excel from dropping leading zeros


@dataclass
class TextTable:
    frame: pl.DataFrame
    locate: Callable[[int], str]
    """Says where a row of the frame stands in the file."""
    decimal: str | None = "."
    """The decimal mark that the format implies, if any."""
    notes: list[str] = field(default_factory=list)
    """What a user should know about how the file was read."""
    passed_over: Sequence[str] = ()
    """Columns that the file has, but that nobody asked for."""

    @property
    def headers(self) -> list[str]:
        return list(dict.fromkeys([*self.frame.columns, *self.passed_over]))

    def text(self, header: str, rows: int | None = None) -> pl.Series:
        """A column, or its first rows, with blanks as nulls."""
        return tidy(self.frame[header][:rows])

    def names(self, header: str, then: Callable[[pl.Series], pl.Series] | None = None) -> pl.Series:
        """A column of ids or names, each in one spelling. `then` is applied to the distinct ones."""
        cells = self.frame[header]
        distinct = cells.unique().drop_nulls()
        names = tidy(distinct).str.normalize("NFC").str.replace(KEPT_AS_TEXT, "$1")
        if names.str.contains(r"^\d+\.0$").all():  # pandas writes 112 so, once its column has a blank
            names = names.str.strip_suffix(".0")
        return translated(cells, distinct, then(names) if then else names)

    def refuse(self, faulty: pl.Series, cause: Callable[[int], str]) -> None:
        """Stop at the first faulty row, if there is one."""
        if faulty.any():
            rows = faulty.arg_true()
            self.fail(rows[0], cause(rows[0]), others=len(rows) - 1)

    def fail(self, row: int, cause: str, others: int = 0) -> NoReturn:
        more = f" (and {others:,} more)" if others else ""
        raise InvalidLog(f"{self.locate(row)}{more}: {cause}")


def tidy(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.strip_chars(PADDING).replace("", None)


def categories() -> pl.Categorical:
    """A column's own. With polars' shared ones, each piece sent to a worker would carry the whole file's."""
    return pl.Categorical(pl.Categories.random())


def translated(cells: pl.Series, distinct: pl.Series, values: pl.Series) -> pl.Series:
    """Each cell's value, where those of the distinct cells are known."""
    if cells.dtype == pl.Categorical and len(distinct):  # Its codes index a table, which spares a join.
        codes = distinct.to_physical()
        places = pl.zeros(int(codes.to_numpy().max()) + 1, pl.UInt32, eager=True).scatter(
            codes, np.arange(len(codes))
        )
        return values.gather(places.gather(cells.to_physical()))
    lookup = pl.DataFrame({"cell": distinct, "value": values})
    return cells.to_frame("cell").join(lookup, on="cell", how="left", maintain_order="left")["value"]


class Header(NamedTuple):
    """A guess at the header row. Of two guesses, the greater is the better."""

    known: int
    fits: bool
    width: int
    earliness: int

    @property
    def row(self) -> int:
        return -self.earliness


def find_header(head: Sequence[Sequence[str | None]], expected: frozenset[str]) -> Header:
    """The first row to name several expected columns, or else the first that is as wide as the data."""
    filled = [[cell for cell in row if cell and cell.strip()] for row in head]
    widest = max(map(len, filled), default=0)

    def guess(row: int, cells: list[str]) -> Header:
        known = len(expected.intersection(map(fold, cells)))
        return Header(known if known > 1 else 0, len(cells) >= max(2, widest - 1), 0, -row)

    best = max((guess(row, cells) for row, cells in enumerate(filled)), default=Header(0, False, 0, 0))
    return best._replace(width=len(filled[best.row]) if filled else 0)


def column_names(header: Sequence[str | None]) -> list[str]:
    """Headers made distinct. A repeated one gets a number."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = unicodedata.normalize("NFC", (cell or "").strip(PADDING)) or f"column {position}"
        if name == "*" or (name.startswith("^") and name.endswith("$")):  # polars would take it for a pattern
            name = f"({name})"
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        names.append(name)
    return names


def compact(cells: pl.LazyFrame) -> pl.DataFrame:
    """Collect the cells, storing each repetitive column as categories in a quarter of the memory."""
    head = cells.head(2_000).collect()
    repetitive = [column.name for column in head if column.n_unique() < 500]
    return cells.cast(dict.fromkeys(repetitive, pl.Categorical)).collect(engine="streaming")


def table_below(header: Sequence[str | None], cells: pl.DataFrame, first_row: int) -> TextTable:
    """The rows under a header, without empty rows, comments, rules and repeats of the header."""
    frame = cells.rename(dict(zip(cells.columns, column_names(header), strict=True)))
    suspects = _rows_without_data(frame, header)
    numbers = pl.int_range(first_row, first_row + frame.height, dtype=pl.UInt32, eager=True)
    if suspects.any():
        frame, numbers = frame.filter(~suspects), numbers.filter(~suspects)
    return TextTable(frame, lambda row: f"row {numbers[row]}")


def _rows_without_data(frame: pl.DataFrame, header: Sequence[str | None]) -> pl.Series:
    first = pl.nth(0).cast(pl.String).str.strip_chars(PADDING).fill_null("")
    title = (header[0] or "").strip(PADDING)
    # The first cell clears nearly every row, so the other cells are seldom looked at.
    suspects = frame.select(pl.nth(0).unique()).filter(
        first.str.contains(r"^(#|[-=_ ]*$)") | (first == title)
    )
    rows = frame.to_series().is_in(suspects.to_series().implode(), nulls_equal=True).arg_true()
    cells = [pl.nth(i).cast(pl.String).str.strip_chars(PADDING).fill_null("") for i in range(frame.width)]
    empty = [cell.str.contains(r"^[-=_ ]*$") for cell in cells]
    repeats = [cell == (name or "").strip(PADDING) for cell, name in zip(cells, header, strict=True)]
    comment = pl.all_horizontal(first.str.starts_with("#"), *empty[1:])
    dropped = frame[rows].select(pl.all_horizontal(empty) | pl.all_horizontal(repeats) | comment).to_series()
    return pl.repeat(False, frame.height, eager=True).scatter(rows.filter(dropped), True)
