"""Removes deleted rows from the database's files.

SQLite overwrites a deleted row, but its write-ahead log holds the old pages, and a page that was once
split keeps stale copies of a few rows in its free space. Only rewriting the file removes those.
"""

import shutil
from pathlib import Path

from sqlalchemy import Text, text

from newsweave.config.errors import SetupError
from newsweave.storage.database import Database
from newsweave.storage.tables import all_tables

_NOT_OWNED = text(
    "SELECT NOT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass('alembic_version')"
)


def file_bytes(database: Database) -> int:
    with database.transaction() as tx:
        return int(tx.value(text("PRAGMA page_count")) * tx.value(text("PRAGMA page_size")))


def truncate_log(database: Database, wait_seconds: float) -> bool:
    """Moves SQLite's log into the database's file. False if a reader, such as a backup, still needs it."""
    with database.exclusively() as connection:
        usual = connection.scalar(text("PRAGMA busy_timeout"))
        connection.execute(text(f"PRAGMA busy_timeout={int(wait_seconds * 1000)}"))
        try:
            return not connection.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)"))
        finally:
            connection.execute(text(f"PRAGMA busy_timeout={usual}"))


def rewrite(database: Database) -> None:
    """Writers wait meanwhile, and on PostgreSQL readers too. Raises `SetupError` or `Unavailable`."""
    if database.is_embedded:
        folder = Path(str(database.engine.url.database)).parent
        # One copy is temporary, and another passes through the log.
        if shutil.disk_usage(folder).free < (needed := 2 * file_bytes(database)):
            raise SetupError(f"Rewriting the database needs {needed // 2**20 + 1} MB free in {folder}.")
        with database.exclusively() as connection:
            connection.execute(text("VACUUM"))
        return
    with database.exclusively() as connection:
        if connection.scalar(_NOT_OWNED):  # PostgreSQL would only warn.
            raise SetupError("Only the role that owns the tables can rewrite them.")
        for table in all_tables():
            # The planner's statistics hold samples of the rows. ANALYZE leaves those of an empty table as
            # they are, but setting a column's type drops them.
            texts = [f'ALTER "{each.name}" TYPE text' for each in table.c if isinstance(each.type, Text)]
            if texts:
                connection.execute(text(f'ALTER TABLE "{table.name}" {", ".join(texts)}'))
            connection.execute(text(f'VACUUM (FULL, ANALYZE) "{table.name}"'))
        connection.execute(text("VACUUM FULL pg_catalog.pg_statistic"))
