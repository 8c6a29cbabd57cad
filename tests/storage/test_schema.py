import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from newsweave.config.errors import SetupError
from newsweave.storage.schema import migrate
from newsweave.storage.tables import all_tables
from newsweave.storage.tables.columns import metadata


def test_the_migrations_build_exactly_the_tables_that_the_code_uses(any_database):
    assert all_tables()
    migrate(any_database.engine)
    with any_database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_data_from_a_newer_release_is_refused(any_database):
    with any_database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer Newsweave"):
        migrate(any_database.engine)
