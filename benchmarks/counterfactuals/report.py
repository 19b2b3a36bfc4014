"""Figures as Markdown tables."""

from statistics import fmean

from benchmarks.tables import markdown


def print_table(title, header, rows):
    print(f"### {title}\n\n{markdown(header.split('|'), [map(_cell, row) for row in rows])}\n", flush=True)


def percent(*shares):
    return [None if share is None else 100.0 * share for share in shares]


def with_mean(method, rows):
    """`rows` maps each log to its figures."""
    columns = (
        [value for value in column if value is not None] for column in zip(*rows.values(), strict=True)
    )
    yield from ([method, name, *row] for name, row in rows.items())
    yield [method, "**mean**", *(fmean(column) if column else None for column in columns)]


def _cell(value):
    if isinstance(value, float):
        return f"{value:.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"
    return "" if value is None else value
