"""Dropping the copies of deleted rows that SQLite's files still hold."""

import sqlite3
import time
from contextlib import closing

from app.store.database import Database

ATTEMPTS = 15
TURN_SECONDS = 0.1


def scrub(database: Database) -> bool:
    """False where another connection went on reading the old rows.

    A checkpoint keeps writers out while it waits for readers, so it waits in short turns.
    """
    if not database.is_sqlite:
        return True
    with closing(sqlite3.connect(database.url.database or "", timeout=TURN_SECONDS)) as connection:
        for _ in range(ATTEMPTS):
            busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not busy:
                return True
            time.sleep(TURN_SECONDS)
    return False
