"""Files and feeds, through the store, with no other service running."""

import json
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import text

from newsweave.config.settings import Settings
from newsweave.ingest.formats import read_articles
from newsweave.ingest.identity import feed_publisher, link_of
from newsweave.ingest.importing import CHUNK_ARTICLES, import_articles
from newsweave.ingest.intake import accept_articles, withdraw_article
from newsweave.ingest.polling import feed_origin
from newsweave.ingest.sources import File
from newsweave.ingest.store import load_stored
from newsweave.ingest.versions import fingerprint
from newsweave.schemas.article import Article
from newsweave.storage.database import Database, sqlite_engine
from newsweave.storage.schema import alembic_config, migrate
from newsweave.storage.tables.ingest import subscriptions
from tests.ingest.test_subscriptions import HARBOUR, rss

SETTINGS = Settings()
POLLS = [(Path(__file__).parent / "polls" / f"{name}-edit.xml").read_bytes() for name in ("before", "after")]
OLD = "https://news.example/feed?key=old"
BUDGET = ("2", "budget", "Budget passes", "Taxes rise.")


def titles(database):
    with database.transaction() as tx:
        return {id_: each.article.title for id_, each in load_stored(tx).items() if each.article.title}


def revisions(database):
    with database.transaction() as tx:
        return {id_: each.revision for id_, each in load_stored(tx).items()}


def withdraw(database, article_id):
    with database.transaction() as tx:
        withdraw_article(tx, article_id)


def poll(database, document, url=OLD):
    with database.transaction() as tx:
        articles = read_articles(document).articles
        return accept_articles(
            tx, SETTINGS, articles, feed_publisher(url), origin=feed_origin(url), guids=True
        )


def subscribe(database, *urls):
    row = {"origin": "api", "due_at": 0, "validators": {}, "failures": 0}
    with database.transaction() as tx:
        tx.insert(subscriptions, [{"id": feed_publisher(url), "url": url} | row for url in urls])


@pytest.fixture
def load(database, tmp_path):
    """Imports files as `newsweave up` does. False if anything was refused."""

    def accept(articles, guids, origin):
        with database.transaction() as tx:
            return accept_articles(tx, SETTINGS, articles, origin=origin, guids=guids, bulk=True)

    def load(**files):
        for name, content in files.items():
            (tmp_path / name).write_text(content)
        return False not in [import_articles(File(tmp_path / name), SETTINGS, accept) for name in files]

    return load


@pytest.mark.parametrize(
    "files",
    [
        {"a": "id,title\n1,Harbour reopens", "b": "id,title\n1,Budget passes"},
        {"a": "id,title,source\n1,Harbour reopens,Post", "b": "id,title,source\n1,Budget passes,Wire"},
        {"a": "id,title,version\n1,Harbour reopens,1", "b": "id,title,version\n1,Budget passes,1"},
        {
            "a": "id,title,updated_at\n1,Harbour reopens,2026-01-01",
            "b": "id,title,updated_at\n1,Budget passes,2026-01-02",
        },
        {"both": "id,title,source\n1,Harbour reopens,Post\n1,Budget passes,Wire"},
    ],
)
def test_two_sources_that_use_one_id_are_both_kept_and_the_first_keeps_the_id(database, load, caplog, files):
    assert load(**files)
    first = revisions(database)
    assert titles(database)["1"] == "Harbour reopens"
    [other] = first.keys() - {"1"}
    assert titles(database)[other] == "Budget passes"
    assert f"so this one is {other}" in caplog.text
    assert load(**dict(reversed(files.items())))
    assert revisions(database) == first


def test_corrections_and_withdrawals_in_files_find_their_own_article(database, load):
    load(a="id,title\n1,Harbour reopens", b="id,title\n1,Budget passes in parliament")
    load(fixes="id,title\n1,Budget passes in parliament at last", a="id,title\n1,Ships are back")
    assert sorted(titles(database).values()) == ["Budget passes in parliament at last", "Ships are back"]
    load(b="id,title,status\n1,,canceled")
    assert titles(database) == {"1": "Ships are back"}


def test_a_long_file_with_an_articles_whole_history_can_be_read_again(database, load):
    between = [{"id": f"n{n}", "title": "News"} for n in range(CHUNK_ARTICLES)]
    history = [{"id": "1", "title": "A", "version": 3}, {"id": "1", "status": "withheld"}, *between]
    history.append({"id": "1", "title": "B", "version": 4})
    assert load(history=json.dumps(history))
    first = revisions(database)
    assert load(history=json.dumps(history))
    assert (revisions(database), titles(database)["1"]) == (first, "B")


def test_an_item_whose_guid_and_link_follow_its_headline_stays_one_article(any_database):
    for document in (*POLLS, POLLS[1]):
        receipt = poll(any_database, document)
    assert (list(titles(any_database).values()), receipt.unchanged) == (["Quillan zoo recaptures lynx"], 1)


def test_such_an_edit_brings_back_no_withdrawn_article(database):
    withdraw(database, poll(database, POLLS[0]).ids[0])
    assert poll(database, POLLS[1]).errors
    assert not titles(database)


def test_another_story_of_the_same_second_is_no_edit(database):
    other = (
        POLLS[1].replace(b"Quillan zoo recaptures lynx", b"Budget passes").replace(b"lynx escaped", b"tax")
    )
    poll(database, POLLS[0])
    poll(database, other.replace(b"from Quillan zoo on Friday, keepers said", b"rises"))
    assert len(titles(database)) == 2


@pytest.mark.parametrize(
    ("new", "old_stays"),
    [
        ("https://news.example/feed?key=new", False),
        ("https://news.example/feed?key=new", True),
        ("http://me:secret@news.example/feed", True),
        ("https://news.example/0f3a9c/feed", False),
    ],
)
def test_a_feed_at_a_new_address_keeps_its_articles_and_its_withdrawals(database, new, old_stays):
    harbour, budget = poll(database, rss(HARBOUR, BUDGET)).ids
    withdraw(database, harbour)
    subscribe(database, new, *[OLD] * old_stays)
    for _ in range(2):
        receipt = poll(database, rss(HARBOUR, (*BUDGET[:2], "Budget passes at last", BUDGET[3])), new)
        assert [each.id for each in receipt.errors] == [harbour]
        assert titles(database) == {budget: "Budget passes at last"}


def test_another_site_cannot_take_over_an_article_by_copying_its_guid_and_link(database):
    [harbour] = poll(database, rss(HARBOUR)).ids
    poll(database, rss((*HARBOUR[:2], "Harbour never reopens", HARBOUR[3])), "https://rival.example/feed")
    assert titles(database)[harbour] == "Harbour reopens"


def test_what_the_first_release_stored_keeps_its_withdrawals_and_corrections(tmp_path, clock):
    database, feed = Database(sqlite_engine(tmp_path / "old.db"), clock), feed_publisher(OLD)
    [harbour] = read_articles(rss(HARBOUR)).articles
    first, corrected = (Article(id="1", title=title) for title in ("Nineteen dead", "Nine dead"))
    rows = [
        (Article(id=f"{feed}:1", status="canceled", version=0), [], link_of(harbour, feed), f"{feed}:1"),
        (corrected, [fingerprint(first), fingerprint(corrected)], None, None),
    ]
    with database.engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        for article, marks, link, guid in rows:
            values = article.model_dump() | {"marks": json.dumps(marks), "link": link, "guid": guid}
            connection.execute(
                text(
                    "INSERT INTO articles (id, revision, change, status, received_at, fingerprints, guid,"
                    " link, document) VALUES (:id, 2, 1, :status, 0, :marks, :guid, :link, :document)"
                ),
                values | {"document": article.model_dump_json()},
            )
    subscribe(database, OLD)
    migrate(database.engine)
    poll(database, rss(HARBOUR), "https://news.example/feed?key=new")
    with database.transaction() as tx:
        accept_articles(tx, SETTINGS, [first], origin=File(tmp_path / "a").origin)
    assert titles(database) == {"1": "Nine dead"}
    database.engine.dispose()
