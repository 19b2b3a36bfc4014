"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from operator import itemgetter

import fastexcel
import polars as pl

from app.errors import InvalidLog
from app.eventlog.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from app.eventlog.table import HEAD_ROWS, Header, TextTable, find_header, table_below

ADDRESS = rb"""r(?<=\sr)\s*=\s*["']"""
COLUMN, ROW = ADDRESS + rb"([A-Za-z]+)\d", ADDRESS + rb"[A-Za-z]*(\d+)"


def read_xlsx(data: bytes, expected: frozenset[str], sheet: str | None) -> TextTable:
    try:
        _check_size(data)
        sheets = _sheets(fastexcel.read_excel(data), sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        cause = str(error).splitlines()[0] if str(error) else "it is cut short"
        raise InvalidLog(f"it is not a readable XLSX workbook: {cause}") from error
    headers = {name: find_header(cells.head(HEAD_ROWS).rows(), expected) for name, cells in sheets.items()}
    name = _choose(headers)
    row = headers[name].row
    table = table_below(sheets[name].row(row), sheets[name][row + 1 :], row + 2)
    if len(sheets) > 1:
        table.notes.append(f"Only the sheet {name!r} was read. Set `sheet` for another.")
    return table


def _check_size(data: bytes) -> None:
    """One far-off cell makes a tiny file take gigabytes, so the extent of each sheet counts too."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), len(data))
        for member in archive.infolist():
            with archive.open(member) as stream:  # fails where the declared size is a lie
                content = stream.read(member.file_size + 1)
            rows = max((int(digits[:12]) for digits in _distinct(ROW, content)), default=0)
            columns = max(map(_column_number, _distinct(COLUMN, content)), default=0)
            check_shape(rows, columns, MAX_SHEET_CELLS)


def _distinct(pattern: bytes, content: bytes) -> set[bytes]:
    return set(map(itemgetter(1), re.finditer(pattern, content)))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:4][::-1]))


def _sheets(book: fastexcel.ExcelReader, chosen: str | None) -> dict[str, pl.DataFrame]:
    if chosen and chosen not in book.sheet_names:
        raise InvalidLog(f"it has no `sheet` {chosen!r}, only {', '.join(map(repr, book.sheet_names))}")
    names = [chosen] if chosen else book.sheet_names
    sheets = (book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names)
    return {s.name: s.to_polars() for s in sheets if s.height and (chosen or s.visible == "visible")}


def _choose(headers: dict[str, Header]) -> str:
    if not headers:
        raise InvalidLog("it has no events")
    logs = [name for name, header in headers.items() if header.known] or list(headers)
    if len(logs) > 1:
        raise InvalidLog(
            f"the sheets {', '.join(map(repr, logs))} could each be the log; set `sheet` in [log]"
        )
    return logs[0]
