import time

from app.store import journal, tables
from tests.servers import counterflow
from tests.store.entries import entry, rows

DAY = 86_400


def test_the_purge_command_deletes_all_of_an_old_case_and_nothing_newer(database, database_url):
    journal.commit(database, [entry("old", time.time() - 31 * DAY), entry("new", time.time() - 29 * DAY)])
    purged = counterflow("audit", "purge", database_url=database_url, retention_days=30)
    assert purged.stdout.startswith("Deleted 1 audit records and 1 predictions")
    for table in (tables.mentions, tables.predictions, tables.cases):
        assert [row.case_id for row in rows(database, table)] == ["new"]
