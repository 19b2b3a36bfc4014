"""The date part of a timestamp. A whole column must fit one spelling, and fit it in only one way."""

import re

import polars as pl

YEAR_LAST = r"^\d\d?/\d\d?/"
# Each format, over text whose separators have become "/", with the shape that the text must have.
FORMATS = {
    "%Y/%m/%d": r"^\d{4}/\d\d?/\d\d?$",
    "%d/%m/%Y": YEAR_LAST + r"\d{4}$",
    "%m/%d/%Y": YEAR_LAST + r"\d{4}$",
    "%d/%m/%y": YEAR_LAST + r"\d\d$",
    "%m/%d/%y": YEAR_LAST + r"\d\d$",
    "%y/%m/%d": r"^\d\d/\d\d/\d\d$",
    "%Y%m%d": r"^(19|20)\d{6}$",
    "%d/%B/%Y": r"/\d{4}$",
    "%d/%B/%y": r"/\d\d$",
    "%B/%d/%Y": r"/\d{4}$",
    "%Y/%B/%d": r"^\d{4}/",
    "%d%B%Y": r"^\d\d?\pL+\d{4}$",
    "%d%B%y": r"^\d\d?\pL+\d\d$",
}
ISO = "%Y/%m/%d"
SEPARATORS = r"[-/., 年月]+"
WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
DOTTED = r"^\d\d?\. ?\d\d?\. ?\d+$"


def readings(dates: pl.Series, date_format: str | None) -> dict[str, pl.Series]:
    """The dates under each format that may apply, null where it does not fit."""
    text = dates.str.replace(WEEKDAY, "").str.replace_all(SEPARATORS, "/").str.strip_chars("/日")
    formats = list(FORMATS)
    if date_format:
        stated = re.sub(SEPARATORS, "/", re.split(r"T?%[-]?[HIkTRX]", date_format)[0]).strip("/")
        stated = stated.replace("%b", "%B").replace("%-", "%")
        # A model's task also reads later exports. ISO dates are safe unless it puts a year first too.
        formats = [stated] if stated.startswith("%Y") else [stated, ISO]
    elif dates.str.contains(DOTTED).all():
        formats = ["%d/%m/%Y", "%d/%m/%y"]  # no country writes the month first with dots
    return {name: _read(text, name) for name in formats}


def _read(text: pl.Series, date_format: str) -> pl.Series:
    shaped = text.set(~text.str.contains(FORMATS.get(date_format, "")).fill_null(False), None)
    dates = shaped.str.to_date(date_format, strict=False)
    return dates.set((dates.dt.year() < 1000).fill_null(False), None)


def spelled_like(example: str, date_format: str) -> str:
    """The format with the example's own separator, as a user would write it in a task file."""
    separator = re.search(r"[-/. ]", example)
    return date_format.replace("/", separator[0] if separator else "/")
