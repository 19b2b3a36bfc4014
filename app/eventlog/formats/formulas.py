"""Keeping a CSV's text from being run as a formula by a spreadsheet, and undoing that."""

import polars as pl

# Some spreadsheets split at semicolons and tabs too, so a formula could also start after one of those.
CELL_START = r"(^|[;\t\r\n])"
# Text that looks escaped is escaped again, so that it can be told from text that is.
FORMULA = r"""('*[\s"]*[=+\-@＝＋－＠])"""  # noqa: RUF001
ARM = "counterflow:arm"
"""This column marks a log that counterflow wrote, and escaped."""


def escaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(CELL_START + FORMULA, "${1}'${2}")


def unescaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(f"{CELL_START}'{FORMULA}", "${1}${2}")
