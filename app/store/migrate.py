"""Bringing a database's schema up to date."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import exc, func, select

from app.errors import DatabaseUnavailable
from app.store.database import Database

MIGRATION_LOCK = 0xC0F10


def migrate(database: Database) -> None:
    """Replicas that start together take turns: the first migrates, and the rest find nothing to do."""
    config = Config()
    config.set_main_option("script_location", "counterflow_migrations:")
    try:
        with database.writing() as connection:
            if not database.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except (DatabaseUnavailable, exc.DBAPIError, CommandError) as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        place = database.url.set(query={}).render_as_string(hide_password=True)
        raise DatabaseUnavailable(f"Cannot prepare the database {place}: {cause}") from error
