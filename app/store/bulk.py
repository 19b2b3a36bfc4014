"""Inserting, locking and finding many rows, with as few round trips as the database allows."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ARRAY, ColumnElement, Connection, Row, Table, any_, literal

AnyRow = Row[*tuple[Any, ...]]
ONLY_INDEXES = """
    SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off;
    SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off
"""


class BulkInsert(NamedTuple):
    table: Table
    rows: Sequence[NamedTuple]
    """Their fields name the columns."""
    on_conflict: str = ""


def insert_all(connection: Connection, *inserts: BulkInsert) -> None:
    """The first table is written first. On Postgres all of it is one statement, and so atomic by itself."""
    if connection.dialect.name == "sqlite":
        for table, rows, on_conflict in inserts:
            if rows:
                connection.exec_driver_sql(
                    _statement(table.name, rows[0]._fields, on_conflict, "?"), list(rows)
                )
    elif any(insert.rows for insert in inserts):
        connection.exec_driver_sql(*postgres_statement(inserts))


def upsert(table: Table, rows: Sequence[NamedTuple]) -> BulkInsert:
    """A row that is there already keeps the columns that these do not name."""
    key = table.primary_key.columns.keys()
    fields = [field for row in rows[:1] for field in row._fields if field not in key]
    changes = ", ".join(f'"{field}" = excluded."{field}"' for field in fields)
    return BulkInsert(table, rows, f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}")


def lock_all(connection: Connection, table: Table, rows: Iterable[NamedTuple]) -> None:
    """Lock the rows with these keys, and insert any that are missing. In order, against deadlocks."""
    key = table.primary_key.columns.keys()
    lock = f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {key[0]} = excluded.{key[0]} WHERE false"
    insert_all(connection, BulkInsert(table, sorted(rows), lock))


def among(
    connection: Connection, column: ColumnElement[Any], values: Iterable[object]
) -> ColumnElement[bool]:
    """Postgres takes them as one array, which is far cheaper than a parameter for each."""
    if connection.dialect.name == "sqlite":
        return column.in_(list(values))
    return column == any_(literal(list(values), ARRAY(column.type)))


def of_cases(
    connection: Connection, table: Table, model: str, case_ids: Iterable[str]
) -> ColumnElement[bool]:
    """For a table whose index begins with `case_id`."""
    return of_model(table, model) & among(connection, table.c.case_id, case_ids)


def of_model(table: Table, model: str | ColumnElement[str]) -> ColumnElement[bool]:
    """In a form that uses no index: without statistics, both databases believe that a model has few rows."""
    return table.c.model.concat("") == model


def use_indexes(connection: Connection) -> None:
    """For the rest of this transaction, so that its cost does not grow with the tables.

    Postgres would rather scan 100,000 rows than look up 1,000, and sort a whole queue for its first rows.
    """
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(ONLY_INDEXES)


def postgres_statement(inserts: Sequence[BulkInsert]) -> tuple[str, tuple[object, ...]]:
    """The text, and its parameters."""
    (first, *others), values = zip(*(_part(insert) for insert in inserts if insert.rows), strict=True)
    parts = ", ".join(f"part{number} AS ({other})" for number, other in enumerate(others))
    # A WITH stands before the main statement, and so do its parameters.
    return f"WITH {parts} {first}" if parts else first, (*chain(*values[1:]), *values[0])


def _part(insert: BulkInsert) -> tuple[str, Sequence[object]]:
    """Several rows travel as one JSON document, which costs a tenth of binding each value.

    /predict then serves 23% more requests, and /predict/batch 75% more traces.
    A lone row may hold a whole batch, and binding spares that being escaped and parsed again.
    """
    table, rows, on_conflict = insert
    if len(rows) == 1:
        return _statement(table.name, rows[0]._fields, on_conflict, "%s"), rows[0]
    return _statement(table.name, rows[0]._fields, on_conflict, None), [orjson.dumps(rows, _plain).decode()]


@cache
def _statement(table: str, fields: tuple[str, ...], on_conflict: str, placeholder: str | None) -> str:
    """With a placeholder for each value, or else one for a JSON document."""
    columns = ", ".join(f'"{field}"' for field in fields)
    source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s::json)"
    if placeholder:
        source = f"VALUES ({', '.join([placeholder] * len(fields))})"
    return f"INSERT INTO {table} ({columns}) {source} {on_conflict}"


def _plain(value: Any) -> object:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value._asdict()
