from alembic import command
from sqlalchemy import select

from newsweave.ingest.embargoes import release_due
from newsweave.schemas.fields import instant
from newsweave.storage.database import Database, sqlite_engine
from newsweave.storage.schema import alembic_config, migrate
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.runtime import jobs
from tests.support.ferry import FIRE, RESCUE

MERGER = {"id": "secret", "title": "Nordline to buy Kestrel Air in $2 billion airline takeover"}


def embargoed(system, article, seconds=100):
    return article | {"embargo_until": instant(system.clock.now + seconds).isoformat()}


def scores(system, *ids):
    ranked = system.http.post("/v1/rank", json={"reader_id": "ada", "article_ids": ids}).json()["items"]
    return {round(each["score"], 4) for each in ranked}


def llm_work(system):
    with system.context.database.transaction() as tx:
        return tx.column(select(jobs.c.subject))


def test_until_its_time_an_article_ranks_counts_and_answers_like_an_unknown_id(start_system):
    system = start_system(llm_themes=True)
    system.http.put("/v1/readers/ada/interests", json={"interests": ["airline takeover"]})
    system.publish(FIRE)
    system.click("ada", "secret", "unknown")

    def observed():
        status = {name: system.get("/v1/status")[name] for name in ("articles", "stories")}
        replies = [system.http.get(f"/v1/articles/secret{ending}").json() for ending in ("", "/related")]
        reasons = [card["reasons"] for card in system.feed("ada")]
        return status, replies, reasons, system.profile("ada"), system.related("fire"), llm_work(system)

    before = observed()
    system.publish(embargoed(system, MERGER))
    assert observed() == before
    assert len(scores(system, "secret", "unknown")) == 1
    system.pass_time(101)
    assert len(scores(system, "secret", "unknown")) == 2
    assert system.get("/v1/status")["articles"] == 2
    assert "secret" in llm_work(system)
    assert system.article("secret")["revision"] == 1


def test_an_embargoed_article_joins_no_two_stories(system):
    system.publish(
        {"id": "a", "title": "Nordline agrees to buy Kestrel Air"},
        {"id": "b", "title": "Shareholders back $2 billion airline takeover"},
    )
    system.publish(embargoed(system, MERGER))
    assert len(system.feed()) == 2
    system.pass_time(101)
    assert len(system.feed()) == 1


def test_a_late_embargo_takes_an_article_out_and_lifting_it_early_brings_it_back(start_system):
    system = start_system(llm_themes=True)
    system.publish(FIRE, RESCUE)
    system.publish(embargoed(system, RESCUE | {"version": 2}))
    assert "310" not in str(system.feed())
    assert "rescue" not in llm_work(system)
    system.publish(embargoed(system, RESCUE | {"version": 3}, -1))
    assert "310" in str(system.feed())


def test_an_editor_can_pin_an_article_ahead_of_its_release_however_late(system):
    system.publish(embargoed(system, MERGER, 100 * 86_400))
    assert system.http.put(
        "/v1/editorial/pins/secret", json={"expires_at": "2099-01-01T00:00:00Z"}
    ).is_success
    assert system.feed() == []
    system.pass_time(100 * 86_400 + 1)
    assert system.feed()[0]["reasons"][0] == "Editors' pick"


def test_an_embargo_that_the_first_format_stored_is_held_after_the_upgrade(tmp_path, clock):
    database = Database(sqlite_engine(tmp_path / "old.db"), clock)
    with database.engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        for name, year in (("over", 2020), ("held", 2099)):
            document = f'{{"id":"{name}","title":"Budget","embargo_until":"{year}-01-01T00:00:00Z"}}'
            values = "(?, 1, 1, 'usable', 0, '[\"mark\"]', NULL, NULL, ?)"
            connection.exec_driver_sql(f"INSERT INTO articles VALUES {values}", (name, document))
    migrate(database.engine)
    with database.transaction() as tx:
        release_due(tx)
        assert dict(tx.rows(select(articles.c.id, articles.c.status))) == {
            "over": "usable",
            "held": "embargoed",
        }
    database.engine.dispose()
