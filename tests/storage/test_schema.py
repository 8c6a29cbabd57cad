import gc
import re
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from newsweave.cli.services import SERVICES
from newsweave.config.errors import SetupError
from newsweave.storage.prepared import Prepared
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


def test_a_prepared_lookup_of_a_list_uses_an_index_on_it(sqlite_database):
    for name in SERVICES:
        import_module(f"newsweave.{name}.service")
    statements = [each._statement for each in gc.get_objects() if type(each) is Prepared]
    queries = [str(each.compile(sqlite_database.engine)) for each in statements]
    lookups = {sql: found[1] for sql in queries if (found := re.search(r"(\w+) IN \(SELECT value", sql))}
    assert lookups
    with sqlite_database.engine.connect() as connection:
        for sql, column in lookups.items():
            plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", (1,) * sql.count("?")).all()
            assert f"{column}=?" in str(plan), sql
