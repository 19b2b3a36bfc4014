"""Separated text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

import polars as pl

from app.errors import InvalidLog
from app.eventlog.decoding import WESTERN, decode
from app.eventlog.limits import check_shape
from app.eventlog.table import HEAD_ROWS, TextTable, compact, find_header, table_below

SEPARATORS = ",;\t|"
HEAD_BYTES = 2**17 - 1  # no field in it can pass the csv module's limit


def read_csv(data: bytes, expected: frozenset[str], encoding: str | None) -> TextTable:
    if (decoded := decode(data, encoding)) is None:
        wanted = encoding or "Unicode or Windows-1252"
        raise InvalidLog(f"it is not text in {wanted}; set `encoding` in [log]")
    guessed = not encoding and decoded.encoding == WESTERN
    text = str(decoded).encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    del decoded
    table = _parse(text, expected)
    if guessed and not text.isascii():
        table.notes.append("The text was read as Windows-1252. If letters look wrong, set `encoding`.")
    return table


def _parse(text: bytes, expected: frozenset[str]) -> TextTable:
    if b"\0" in text:
        line = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise InvalidLog(f"line {line} holds a NUL character, so the file is damaged or is not text")
    lines = [line.decode(errors="ignore") for line in text[:HEAD_BYTES].split(b"\n")[:HEAD_ROWS]]
    heads = {separator: [_fields(line, separator) for line in lines] for separator in SEPARATORS}
    separator = max(heads, key=lambda separator: find_header(heads[separator], expected))
    row = find_header(heads[separator], expected).row
    records = csv.reader(io.StringIO("\n".join(lines[row:])), delimiter=separator, skipinitialspace=True)
    header = next(records, [])
    if len(header) < 2:
        raise InvalidLog(
            "it has no header with several columns, separated by commas, semicolons, tabs or bars"
        )
    check_shape(text.count(b"\n"), len(header))
    above = row + records.line_num
    body = b"".join(text.split(b"\n", above)[above:])
    table = table_below(header, _cells(body, separator, len(header), above + 1), above + 1)
    table.decimal = None if separator == ";" else "."
    return table


def _fields(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _cells(body: bytes, separator: str, width: int, first_row: int) -> pl.DataFrame:
    """polars reads regular files. The slower csv module takes stray quotes, and can name a bad row."""
    schema = {str(position): pl.String for position in range(width)}
    last_line = body[body.rfind(b"\n") + 1 :]
    maybe_cut = last_line and last_line.count(separator.encode()) < width - 1
    if not maybe_cut and f'{separator} "'.encode() not in body:
        try:
            return compact(pl.scan_csv(body, has_header=False, separator=separator, schema=schema))
        except pl.exceptions.PolarsError:
            pass
    rows = _checked_rows(body, separator, width, first_row)
    batches = iter(lambda: list(islice(rows, 50_000)), [])
    frames = [pl.DataFrame(batch, schema, orient="row") for batch in batches]
    return compact(pl.concat([pl.DataFrame(schema=schema), *frames]).lazy())


def _checked_rows(body: bytes, separator: str, width: int, first_row: int) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")
    number, usual, fields = first_row, 0, []
    try:
        for fields in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            if any(fields):
                usual = usual or max(width, len(fields))  # every row may end in a separator
                if len(fields) > usual or any(field.strip() for field in fields[width:]):
                    raise csv.Error(f"it has {len(fields)} fields, but the header has {width}")
            yield fields[:width] + [""] * (width - len(fields))
            number += 1
    except csv.Error as error:
        raise InvalidLog(f"row {number}: {error}; look for a stray quote or separator") from error
    if not body.endswith(b"\n") and 1 < len(fields) < width:
        raise InvalidLog(
            f"row {number - 1} stops after {len(fields)} of {width} fields; the file is cut short"
        )
