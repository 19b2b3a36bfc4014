"""The service's database, for the commands that work on it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app.store.database import Database


@contextmanager
def open_database() -> Iterator[Database]:
    from app.settings import read_settings
    from app.store.database import Database
    from app.store.migrate import migrate

    with closing(Database(read_settings().database_url, create=False)) as database:
        migrate(database)
        yield database
