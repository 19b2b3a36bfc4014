"""Finding a column by its name, or by a usual header."""

import re
from difflib import get_close_matches

import polars as pl

from app.errors import InvalidLog
from app.eventlog import headers
from app.eventlog.stamps import is_clock
from app.eventlog.table import TextTable

SAMPLE_ROWS = 2_000
Headers = tuple[str, ...]


def matching(table: TextTable, name: str) -> list[str]:
    """The columns that go by this name: an event's attribute, its case's, or both."""
    columns = table.frame.columns
    if exact := [header for header in columns if name in (header, headers.plain(header))]:
        return sorted(exact, key=lambda header: header != name)
    folded = headers.fold(name)
    loose = [
        header for header in columns if folded in (headers.fold(header), headers.fold(headers.plain(header)))
    ]
    return loose if len(loose) == 1 and folded else []


def require(table: TextTable, name: str, key: str | None = None) -> list[str]:
    if found := matching(table, name):
        return found
    columns = list(map(headers.plain, table.headers))
    close = get_close_matches(name, columns, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"it has {listed(columns)}"
    raise InvalidLog(f"it has no column {name!r}{f' for `{key}`' if key else ''}; {hint}")


def choose(table: TextTable, key: str, named: Headers, exclude: Headers = ()) -> Headers:
    if named:
        return tuple(require(table, name, key)[0] for name in named if name)
    found = headers.usual(key, (header for header in table.frame.columns if header not in exclude))
    if key == "timestamp":
        found = [header for header in found if not is_clock(table.text(header, SAMPLE_ROWS))] or found
    twins = [header for header in table.frame.columns if re.sub(r" \(\d+\)$", "", header) in found]
    if any(not table.text(header).equals(table.text(found[0])) for header in twins if header != found[0]):
        raise InvalidLog(f"{listed(twins)} could each be the {key}; set `{key}` in [log]")
    return tuple(found[:1])


def varies(table: TextTable, case: Headers, columns: Headers) -> bool:
    return changes(table.frame, case, columns) or table.frame.n_unique(case) == table.frame.height


def changes(frame: pl.DataFrame, within: Headers, columns: Headers) -> bool:
    """The first rows nearly always tell."""
    cells = frame.select(*dict.fromkeys(within + columns))
    parts = (part.drop_nulls() for part in (cells.head(SAMPLE_ROWS), cells))
    return any(part.n_unique() > part.n_unique(within) for part in parts)


def listed(columns: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in columns[:40]) + (", ..." if columns[40:] else "")
