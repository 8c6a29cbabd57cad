"""The stored format's version is its Alembic revision."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from newsweave.config.errors import SetupError, Unavailable
from newsweave.storage.database import Database
from newsweave.storage.transaction import Transaction

_NEWER = "The data was stored by a newer Newsweave. Upgrade to open it."
# SQLSTATEs: a missing privilege, and no schema that the role may use.
_NOT_ALLOWED = ("42501", "3F000")


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def migrate(engine: Engine) -> None:
    """Brings the database to this release's format, all at once or not at all."""
    with engine.begin() as connection:
        if connection.dialect.name == "sqlite":
            # The driver would otherwise commit each schema change by itself.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        Transaction(connection, 0).exclude_replicas("migration")
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise SetupError(f"{_NEWER} ({error})") from None
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) not in _NOT_ALLOWED:
                raise
            cause = str(error.orig).partition("\n")[0]
            raise SetupError(
                f"The database's role cannot create or change Newsweave's tables: {cause}. Migrate as their "
                "owner, with a schema that exists and `GRANT USAGE, CREATE ON SCHEMA name TO role`."
            ) from None


def check_format(database: Database) -> None:
    """Raises `Unavailable` until the database is up and migrated, and `SetupError` if it is newer."""
    scripts = ScriptDirectory.from_config(alembic_config())
    table = (
        "1 FROM sqlite_master WHERE name = 'alembic_version'"
        if database.is_embedded
        else "to_regclass('alembic_version')"
    )
    with database.transaction() as tx:
        stored = None
        if tx.value(text(f"SELECT {table}")):
            stored = tx.value(text("SELECT version_num FROM alembic_version"))
    if stored and stored not in {script.revision for script in scripts.walk_revisions()}:
        raise SetupError(_NEWER)
    if stored != scripts.get_current_head():
        remedy = "up" if database.is_embedded else "migrate"
        raise Unavailable(f"The database is not in this release's format. Run `newsweave {remedy}`.")
