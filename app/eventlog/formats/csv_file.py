"""Separated text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

import numpy as np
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
    text, guessed = str(decoded).encode(), not encoding and decoded.encoding == WESTERN
    del decoded
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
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
    check_shape(int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))), len(header))
    above = row + records.line_num
    table = table_below(header, _cells(text, above, separator, len(header)), above + 1)
    table.decimal = None if separator == ";" else "."
    return table


def _fields(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _cells(text: bytes, above: int, separator: str, width: int) -> pl.DataFrame:
    """polars reads regular files. The slower csv module takes stray quotes, and can name a bad row."""
    schema = {str(position): pl.String for position in range(width)}
    start = sum(len(line) for line in islice(io.BytesIO(text), above))
    last_line = text[max(text.rfind(b"\n") + 1, start) :]
    maybe_cut = last_line and last_line.count(separator.encode()) < width - 1
    spaced_quotes = text.find(b'"', start) >= 0 and text.find(f'{separator} "'.encode(), start) >= 0
    if not (maybe_cut or spaced_quotes):
        try:
            return compact(
                pl.scan_csv(text, has_header=False, separator=separator, schema=schema, skip_lines=above)
            )
        except pl.exceptions.PolarsError:
            pass
    rows = _checked_rows(text[start:], separator, width, above + 1)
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
