"""From a column of text to numbers or categories."""

import polars as pl

from app.eventlog.table import NULLS, TextTable, categories, tidy, translated

BLANK = r"(?i)^(n/?a|#n/a|nan|null|none|nat|--?|[?.]|\\n|-?inf(inity)?|#[A-Z/0]+[!?])$"
UNIT = r"[\p{Sc}%]|\b(?:EUR|USD|GBP|CHF)\b"
SPELLINGS = {
    ".": r"^[-+]?(\d+|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d*)?([eE][-+]?\d+)?$",
    ",": r"^[-+]?(\d+|[1-9]\d{0,2}([. ']\d{3})+)?(,\d+)?([eE][-+]?\d+)?$",
}
CODE = r"^(0\d+|\d{16,})$"  # a number would lose the leading zero or the last digits
MOSTLY = 0.8


def read_values(table: TextTable, header: str, decimal: str | None, as_text: bool) -> pl.Series:
    """Floats where the column holds numbers, and otherwise categories. Blanks are null."""
    cells = table.frame[header]
    counts = cells.drop_nulls().alias("cell").value_counts()
    text = tidy(counts["cell"]).str.normalize("NFC")
    lower = text.str.to_lowercase()
    blank = text.str.contains(BLANK).fill_null(True)
    values = None
    if lower.filter(~blank).is_in(["true", "false"]).all() and not blank.all():
        values = lower.set(blank, None).cast(categories())
    elif not as_text and not text.str.contains(CODE).any():
        values = _numbers(table, header, counts.with_columns(text=text.set(blank, None)), decimal)
    if values is None:
        values = text.replace(NULLS, None).cast(categories())
    return translated(cells, counts["cell"], values)


def _numbers(table: TextTable, header: str, distinct: pl.DataFrame, decimal: str | None) -> pl.Series | None:
    text, bare = distinct["text"], _bare(distinct["text"])
    readings = {mark: _read(bare, mark) for mark in ([decimal] if decimal else SPELLINGS)}

    def rows_with(values: pl.Series) -> int:
        return int(distinct["count"].filter(values.is_not_null()).sum())

    def rows_of(chosen: pl.Series) -> pl.Series:
        return table.frame[header].is_in(distinct["cell"].filter(chosen).implode()).fill_null(False)

    numbers = max(readings.values(), key=rows_with)
    numeric, filled = rows_with(numbers), rows_with(text)
    if numeric < MOSTLY * filled or (numeric < filled and numbers.count() < text.count() / 2):
        return None
    if numeric < filled:
        table.refuse(
            rows_of(numbers.is_null() & text.is_not_null()),
            lambda row: (
                f"{table.frame[header][row]!r} in {header!r} is not a number like the others. "
                "Mend it, or list the column under `text_columns` in [log]"
            ),
        )
    if not decimal and readings[","].count() == readings["."].count():
        doubtful = readings[","] != readings["."]
        if table.decimal == "." and not bare.str.contains(",").any():
            return readings["."]
        table.refuse(
            rows_of(doubtful),
            lambda row: (
                f"{table.frame[header][row]!r} in {header!r} is ambiguous: the mark could set off "
                'decimals or thousands. Set `decimal` in [log] to "." or ","'
            ),
        )
    return numbers


def _bare(text: pl.Series) -> pl.Series:
    """Without a unit, and with a leading minus in place of an accountant's brackets or SAP's trailing one."""
    text = text.str.normalize("NFKC").str.replace("\u2212", "-").str.replace_all("\u2019", "'")
    if text.str.extract(f"({UNIT})").drop_nulls().n_unique() == 1:
        text = text.str.replace(rf"\s*({UNIT})\s*", "")
    return text.str.replace(r"^\((.+)\)$", "-$1").str.replace(r"^(.+)-$", "-$1")


def _read(text: pl.Series, mark: str) -> pl.Series:
    digits = text.str.replace_all("[, ']" if mark == "." else "[. ']", "").str.replace(",", ".")
    numbers = digits.cast(pl.Float64, strict=False)
    return numbers.set(~(text.str.contains(SPELLINGS[mark]) & numbers.is_finite()).fill_null(False), None)
