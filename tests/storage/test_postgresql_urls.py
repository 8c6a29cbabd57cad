import secrets
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from newsweave.cli.restore import restore
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.storage.backup import store_of, write_backup
from newsweave.storage.changes import read_marks
from newsweave.storage.database import Database, libpq_options, postgresql_engine, postgresql_url
from newsweave.storage.schema import migrate
from scripts.processes import spare_port
from tests.support.servers import tool

WRITABLE = {"target_session_attrs": "read-write"}


@pytest.mark.parametrize(
    ("url", "options"),
    [
        ("postgres://a:1,b:2/news", {"host": "a,b", "port": "1,2", **WRITABLE}),
        ("postgresql://a,b/news", {"host": "a,b", "port": ",", **WRITABLE}),
        ("postgresql://[::1]:1,b/news", {"host": "::1,b", "port": "1,", **WRITABLE}),
        ("postgresql:///news?host=a:1&host=b:2", {"host": "a,b", "port": "1,2", **WRITABLE}),
        (
            "postgresql://a:1,b:2/news?target_session_attrs=any",
            {"host": "a,b", "port": "1,2", "target_session_attrs": "any"},
        ),
        ("postgresql://me:x,y/z@a/news", {"host": "a", "user": "me", "password": "x,y/z"}),
        (
            "postgresql://me:x%40y@a:1,b:2/news",
            {"host": "a,b", "port": "1,2", "user": "me", "password": "x@y", **WRITABLE},
        ),
    ],
)
def test_a_url_may_name_several_hosts(url, options):
    assert libpq_options(postgresql_url(url)) == options | {"dbname": "news"}


@pytest.mark.parametrize("url", ["postgresql://me:hunter2@a:x,b:y/news", "postgresql://me:hunter2@[a,b/news"])
def test_a_faulty_list_of_hosts_is_refused_without_the_password(url):
    with pytest.raises(SetupError, match="write it as") as raised:
        postgresql_url(url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("has_schema", [True, False])
def test_a_backup_is_restored_past_a_dead_host_and_with_options(postgres, tmp_path, monkeypatch, has_schema):
    monkeypatch.setenv("PATH", str(Path(tool("pg_dump")).parent), prepend=":")

    def new_database(*, with_schema):
        url = postgres.new_database()
        if with_schema:
            with psycopg.connect(url) as connection:
                connection.execute("CREATE SCHEMA news")
        options = "?options=-c%20search_path%3Dnews%20-c%20statement_timeout%3D60000"
        return Settings(database_url=url.replace("@", f"@127.0.0.1:{spare_port()},") + options)

    def opened(settings):
        return closing(Database(postgresql_engine(settings.database_url.get_secret_value())))

    old, new = new_database(with_schema=True), new_database(with_schema=has_schema)
    with opened(old) as database:
        migrate(database.engine)
        with database.transaction() as tx:
            tx.advance("kept", 7)
    write_backup(store_of(old, None), tmp_path / "backup")
    restore(new, store_of(new, None), tmp_path / "backup", [])
    with opened(new) as database, database.transaction() as tx:
        assert read_marks(tx)["kept"] == 7
    with pytest.raises(SetupError, match="search_path"):
        store_of(Settings(database_url=postgres.new_database()), None).restore(tmp_path / "backup")


@pytest.mark.parametrize("revoked", ["CREATE", "ALL"])
def test_a_role_that_cannot_create_tables_is_told_what_to_grant(postgres, revoked):
    url, role = postgres.new_database(), f"role_{secrets.token_hex(4)}"
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'x'")
        connection.execute(f"REVOKE {revoked} ON SCHEMA public FROM PUBLIC")
    engine = postgresql_engine(f"postgresql://{role}:x@{url.partition('@')[2]}")
    with closing(Database(engine)), pytest.raises(SetupError, match="GRANT USAGE, CREATE"):
        migrate(engine)
