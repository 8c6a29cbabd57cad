"""The contract of the SQL store, on SQLite and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import NullPool, create_engine, func, select, text

from newsweave.config.errors import SetupError, Unavailable, Unstorable
from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.storage.database import Database, postgresql_engine
from newsweave.storage.leadership import Leadership
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.schema import check_format, migrate
from newsweave.storage.tables.runtime import offsets, outbox, sequences
from newsweave.storage.tables.themes import themes
from scripts.processes import spare_port
from tests.support.system import eventually


def test_state_and_events_are_lost_together(any_database):
    with pytest.raises(KeyError), any_database.transaction() as tx:
        tx.advance("number")
        tx.emit(ARTICLES, [ArticleChanged(article_id="a", revision=1)])
        raise KeyError
    with any_database.transaction() as tx:
        assert tx.rows(select(sequences)) == tx.rows(select(outbox)) == []


def test_an_upsert_adds_keeps_and_replaces_and_sums_are_integers(any_database):
    row = {"consumer": "ø 新闻", "partition": 0, "position": 2**40, "sequence": 1}
    with any_database.transaction() as tx:
        tx.upsert(offsets, [row, row | {"sequence": 2}], add=["position"], keep=["sequence"])
        assert tx.rows(select(offsets)) == [("ø 新闻", 0, 2**41, 1, "")]
        assert repr(tx.value(select(func.sum(offsets.c.position)))) == str(2**41)
        tx.upsert(offsets, [row])
        assert tx.value(select(offsets.c.position)) == 2**40


def test_a_prepared_statement_takes_any_number_of_members_and_decodes_json(any_database):
    names = [f'"ø\\{number}' for number in range(1_003)]
    rows = [{"article_id": each, "revision": 2**62, "method": "m", "themes": [each]} for each in names]
    chosen = among(themes.c.article_id, "names"), among(themes.c.revision, "revisions")
    query = Prepared(select(themes.c.article_id, themes.c.themes).where(*chosen, themes.c.method == "m"))
    with any_database.transaction() as tx:
        tx.insert(themes, rows[:3])
        assert set(tx.insert_new(themes, rows + rows, "article_id")) == set(names[3:])
        assert dict(tx.run(query, names=names, revisions={2**62})) == {each: [each] for each in names}
        assert (
            tx.run(query, names=names, revisions=[2**62 + 1]) == tx.run(query, names=[], revisions=[]) == []
        )


def test_a_read_sees_the_latest_commit_and_nothing_uncommitted(any_database):
    with any_database.transaction() as reader:
        with any_database.transaction() as writer:
            writer.advance("number")
            assert reader.rows(select(sequences)) == []
        assert reader.rows(select(sequences)) == [("number", 1)]


def test_a_lock_makes_a_read_and_its_write_one_step(any_database):
    def increment(_):
        with any_database.transaction() as tx:
            tx.lock("guard")
            seen = tx.value(select(sequences.c.value).where(sequences.c.name == "count")) or 0
            tx.upsert(sequences, [{"name": "count", "value": seen + 1}])
        return seen

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(increment, range(40))) == list(range(40))


def test_a_value_that_postgresql_refuses_is_not_an_outage(postgresql_database):
    for name in ("nul\x00", "".join(str(hash((number,))) for number in range(1000))):
        with pytest.raises(Unstorable), postgresql_database.transaction() as tx:
            tx.advance(name)


@pytest.mark.parametrize(
    "fault", ["SELECT pg_terminate_backend(pg_backend_pid())", "SET TRANSACTION READ ONLY"]
)
def test_a_lost_connection_or_a_standby_is_an_outage(postgresql_database, fault):
    with pytest.raises(Unavailable), postgresql_database.transaction() as tx:
        tx.execute(text(fault))
        tx.advance("number")
    with postgresql_database.transaction() as tx:
        assert tx.advance("number") == 1


def test_a_connection_that_was_lost_while_idle_fails_once_and_is_replaced(postgresql_database):
    with postgresql_database.transaction() as tx:
        victim = tx.value(text("SELECT pg_backend_pid()"))
    with create_engine(postgresql_database.engine.url, poolclass=NullPool).connect() as other:
        other.execute(text(f"SELECT pg_terminate_backend({victim}, 10000)"))
    with pytest.raises(Unavailable), postgresql_database.transaction() as tx:
        tx.advance("number")
    with postgresql_database.transaction() as tx:
        assert tx.advance("number") == 1


def test_errors_about_the_server_never_repeat_its_password():
    with pytest.raises(SetupError, match="write it as") as refused:
        postgresql_engine("mysql://user:hunter2@127.0.0.1/news")
    with pytest.raises(Unavailable) as down:
        check_format(Database(postgresql_engine(f"postgres://user:hunter2@127.0.0.1:{spare_port()}/news")))
    assert "hunter2" not in f"{refused.value} {down.value}"


def test_services_wait_for_the_migration_and_refuse_a_newer_format(postgres):
    database = Database(postgresql_engine(postgres.new_database()))
    with pytest.raises(Unavailable, match="newsweave migrate"):
        check_format(database)
    migrate(database.engine)
    check_format(database)
    with database.transaction() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer"):
        check_format(database)
    database.engine.dispose()


def test_one_replica_leads_until_it_loses_its_connection(postgresql_database):
    def cut_off_the_leader():
        with postgresql_database.transaction() as tx:
            holders = "pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()"
            tx.execute(text(f"SELECT pg_terminate_backend(pid) FROM {holders} WHERE locktype = 'advisory'"))

    first, second = (Leadership(postgresql_database.engine, "service") for _ in range(2))
    assert [first.leads(), second.leads(), first.leads()] == [True, False, True]
    cut_off_the_leader()
    eventually(second.leads)
    assert [first.leads(), first.leads()] == [False, False]
    cut_off_the_leader()
    eventually(first.leads)
    cut_off_the_leader()
    eventually(lambda: not first.leads())
