"""Inserting many rows into several tables, with as few round trips as the database allows."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Table

Shape = tuple[str, tuple[str, ...], str]
"""A table, its columns, and what to do on a conflict."""


class Insert(NamedTuple):
    table: Table
    rows: Sequence[NamedTuple]
    """Their fields name the columns."""
    on_conflict: str = ""


def insert_all(connection: Connection, *inserts: Insert) -> None:
    """The first table is written first. On Postgres all of it is one statement, and so atomic by itself."""
    if connection.dialect.name == "sqlite":
        for insert in inserts:
            if insert.rows:
                values = f"VALUES ({', '.join('?' * len(insert.rows[0]))})"
                connection.exec_driver_sql(_statement(_shape(insert), values), list(insert.rows))
    elif any(insert.rows for insert in inserts):
        connection.exec_driver_sql(*postgres_statement(inserts))


def postgres_statement(inserts: Sequence[Insert]) -> tuple[str, dict[str, str]]:
    """Each table's rows travel as one JSON document, which costs a tenth of binding each value."""
    wanted = [insert for insert in inserts if insert.rows]
    documents = {insert.table.name: orjson.dumps(insert.rows, _plain).decode() for insert in wanted}
    return _from_json(*map(_shape, wanted)), documents


def _shape(insert: Insert) -> Shape:
    return insert.table.name, insert.rows[0]._fields, insert.on_conflict


@cache
def _from_json(*shapes: Shape) -> str:
    sources = (
        f"SELECT {_quoted(columns)} FROM json_populate_recordset(NULL::{table}, %({table})s::json)"
        for table, columns, _ in shapes
    )
    first, *others = map(_statement, shapes, sources)
    parts = ", ".join(f"part{number} AS ({other})" for number, other in enumerate(others))
    return f"WITH {parts} {first}" if parts else first


def _statement(shape: Shape, source: str) -> str:
    table, columns, on_conflict = shape
    return f"INSERT INTO {table} ({_quoted(columns)}) {source} {on_conflict}"


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _plain(value: Any) -> object:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value._asdict()
