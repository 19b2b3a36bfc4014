from contextlib import closing

import pytest

from app.store.database import Database
from app.store.migrate import migrate


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        migrate(database)
        yield database
