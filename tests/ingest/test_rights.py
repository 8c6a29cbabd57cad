import pytest

from newsweave.config.ingest import SourceRights
from newsweave.config.settings import Settings
from newsweave.ingest.identity import feed_publisher
from newsweave.ingest.intake import accept_articles
from newsweave.ingest.replays import Origin
from newsweave.ingest.rights import restricted
from newsweave.ingest.store import load_stored
from newsweave.ingest.upkeep import apply_rights
from newsweave.schemas.article import Article

FEED = "https://feeds.example/rss"
ARTICLE = {
    "id": f"wire:{feed_publisher(FEED)}:1",
    "title": "Harbour reopens",
    "body": "Ships are back.",
    "source": "Courier",
    "url": "https://www.news.example/a",
}


@pytest.mark.parametrize(
    ("name", "applies"),
    [
        ("courier", True),
        ("news.example", True),
        ("wire", True),
        (FEED, True),
        ("*", True),
        ("s.example", False),
        ("1", False),
    ],
)
def test_a_setting_names_a_source_a_site_an_owner_or_a_feed(name, applies):
    article = restricted(Article(**ARTICLE), {name: SourceRights(use="quote", outside_llm=False)})
    assert (article.use, article.outside_llm) == (("quote", False) if applies else ("rewrite", True))


def test_a_publishers_own_terms_hold_and_link_only_keeps_no_text(system):
    system.publish(ARTICLE | {"use": "link", "outside_llm": False})
    [card] = system.feed()
    assert (card["article"]["use"], card["article"]["outside_llm"]) == ("link", False)
    assert "Ships" not in str(card)


def test_tightened_rights_reach_stored_articles_and_loosened_ones_let_the_text_in_again(system):
    system.publish(ARTICLE)
    tightened = system.context.settings.model_copy(update={"sources": {"Courier": SourceRights(use="link")}})
    with system.context.database.transaction() as tx:
        apply_rights(tightened, tx)
    assert "Ships" not in str(system.feed())
    system.publish(ARTICLE)
    assert "Ships" in str(system.feed())


def test_a_file_that_is_read_again_comes_under_the_rights_of_today(database):
    for use, body in (("link", ""), ("rewrite", ARTICLE["body"])):
        with database.transaction() as tx:
            settings = Settings(sources={"Courier": SourceRights(use=use)})
            accept_articles(tx, settings, [Article(**ARTICLE)], origin=Origin("file"))
            assert load_stored(tx)[ARTICLE["id"]].article.body == body
