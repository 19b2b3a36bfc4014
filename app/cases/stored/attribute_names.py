"""Which attributes a model's cases have had. Only hashes are kept, since they outlive an erased case."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import Connection, select

from app.cases.stored.case import StoredCase
from app.store.bulk import BulkInsert, among, insert_all
from app.store.tables import attribute_names


class NameRow(NamedTuple):
    model: str
    digest: str


@lru_cache(maxsize=4096)
def _digest(name: str) -> str:
    return blake2b(name.encode(), digest_size=8).hexdigest()


def note(connection: Connection, model: str, cases: Iterable[StoredCase]) -> None:
    names: set[str] = set()
    for case in cases:
        names.update(*(event.attributes for event in case.events))
        if case.submitted:
            names.update(case.submitted.attributes, *(event.attributes for event in case.submitted.events))
    rows = sorted(NameRow(model, _digest(name)) for name in names)
    insert_all(connection, BulkInsert(attribute_names, rows, "ON CONFLICT DO NOTHING"))


def known(connection: Connection, model: str, names: Iterable[str]) -> list[str]:
    by_digest, digest = {_digest(name): name for name in names}, attribute_names.c.digest
    query = select(digest).filter_by(model=model).where(among(connection, digest, by_digest))
    return [by_digest[found] for found in connection.scalars(query)]
