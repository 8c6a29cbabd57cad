"""The stored format's version is its Alembic revision."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine

from newsweave.config.errors import SetupError


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def migrate(engine: Engine) -> None:
    """Brings the database to this release's format, all at once or not at all."""
    with engine.begin() as connection:
        if connection.dialect.name == "sqlite":
            # The driver would otherwise commit each schema change by itself.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise SetupError(
                f"The data was stored by a newer Newsweave. Upgrade to open it. ({error})"
            ) from None
