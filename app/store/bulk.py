"""Inserting many rows into several tables, with as few round trips as the database allows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Table


class Insert(NamedTuple):
    table: Table
    rows: Sequence[NamedTuple]
    """Their fields name the columns."""
    on_conflict: str = ""


def insert_all(connection: Connection, *inserts: Insert) -> None:
    """The first table is written first. On Postgres all of it is one statement, and so atomic by itself."""
    wanted = [insert for insert in inserts if insert.rows]
    if connection.dialect.name == "sqlite":
        for insert in wanted:
            values = f"VALUES ({', '.join('?' * len(insert.rows[0]))})"
            connection.exec_driver_sql(_statement(insert, values), list(insert.rows))
    elif wanted:
        # Each table's rows travel as one JSON document, which costs a tenth of binding each value.
        first, *others = (_statement(insert, _from_json(insert)) for insert in wanted)
        parts = ", ".join(f"part{number} AS ({other})" for number, other in enumerate(others))
        documents = {insert.table.name: orjson.dumps(insert.rows, _plain).decode() for insert in wanted}
        connection.exec_driver_sql(f"WITH {parts} {first}" if parts else first, documents)


def _statement(insert: Insert, source: str) -> str:
    return f"INSERT INTO {insert.table.name} ({_columns(insert)}) {source} {insert.on_conflict}"


def _from_json(insert: Insert) -> str:
    table = insert.table.name
    return f"SELECT {_columns(insert)} FROM json_populate_recordset(NULL::{table}, %({table})s::json)"


def _columns(insert: Insert) -> str:
    return '"' + '", "'.join(insert.rows[0]._fields) + '"'


def _plain(value: Any) -> object:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value._asdict()
