import numpy as np
import pytest

from newsweave.schemas.article import Article
from newsweave.storage.entries import Entry
from newsweave.storage.mutes import Mutes
from tests.support.ferry import FIRE, RESCUE
from tests.support.system import SAMPLE_ARTICLES


def quoted(system, reader="ada"):
    """Every article that the reader's feed shows or cites."""
    cards = system.feed(reader, 100)
    return {each for card in cards for each in (card["article"]["id"], *card["narrative"]["sources"])}


def test_a_pin_leads_every_feed_until_it_is_read_or_expires(sample):
    sample.click("ada", "sample-probe-1")
    assert sample.http.put("/v1/editorial/pins/sample-bank-1").status_code == 200
    for reader in ("ada", "bo"):
        [card] = sample.feed(reader, 1)
        assert (card["article"]["id"], card["reasons"][0]) == ("sample-bank-1", "Editors' pick")
    sample.click("bo", "sample-bank-1")
    assert "sample-bank-1" not in sample.feed_ids("bo", 100)
    sample.clock.now += 86_401
    assert sample.feed_ids("ada", 1) != ["sample-bank-1"]
    assert sample.get("/v1/editorial")["items"] == []
    assert sample.http.put("/v1/editorial/pins/unknown").status_code == 404


@pytest.mark.parametrize("target", ["article", "story", "source"])
def test_a_block_holds_at_once_even_against_a_pin_until_cleared(sample, target):
    article = sample.article("sample-bank-1")
    value = {"article": article["id"], "story": article["story_id"], "source": article["source"].upper()}[
        target
    ]
    sample.http.put("/v1/editorial/pins/sample-bank-1")
    assert "sample-bank-1" in quoted(sample)
    sample.http.put(f"/v1/editorial/blocks/{target}/{value}")
    assert "sample-bank-1" not in quoted(sample)
    ranked = sample.http.post("/v1/rank", json={"reader_id": "ada", "article_ids": ["sample-bank-1"]})
    assert len(ranked.json()["items"]) == 1
    sample.http.delete(f"/v1/editorial/blocks/{target}/{value}")
    assert "sample-bank-1" in quoted(sample)


def test_mutes_hide_themes_and_sources_from_that_reader_until_erasure(sample):
    source = sample.article("sample-cup-1")["source"]

    def unwanted(reader):
        articles = [sample.article(each) for each in quoted(sample, reader)]
        return [
            any(each["source"] == source for each in articles),
            any(each["category"] == "Science" for each in articles),
            any("vaccine" in each["title"].lower() for each in articles),
        ]

    mutes = {"themes": ["science", "Vaccines"], "sources": [source.lower()]}
    sample.http.put("/v1/readers/ada/mutes", json=mutes | {"sources": [source.lower(), " "]})
    assert sample.get("/v1/readers/ada/mutes") == mutes
    assert (unwanted("ada"), unwanted("bo")) == ([False] * 3, [True] * 3)
    sample.http.delete("/v1/readers/ada")
    sample.settle()
    assert sample.get("/v1/readers/ada/mutes") == {"themes": [], "sources": []}


def test_a_story_whose_latest_report_has_a_muted_theme_is_headed_by_an_earlier_one(system):
    system.publish(FIRE)
    system.clock.now += 60
    system.publish(RESCUE | {"body": f"{RESCUE['body']} The queen thanked the crews."})
    assert system.feed_ids("ada") == [RESCUE["id"]]
    system.http.put("/v1/readers/ada/mutes", json={"themes": ["queen"]})
    assert quoted(system) == {FIRE["id"]}


def test_a_feed_is_filled_from_further_back_when_all_the_latest_news_is_muted(system):
    system.publish(*(each | {"published_at": "2019-05-01"} for each in SAMPLE_ARTICLES))
    system.publish(*({"title": f"Lottery draw {number} is held"} for number in range(25)))
    system.http.put("/v1/readers/ada/mutes", json={"themes": ["lottery"]})
    ids = system.feed_ids("ada")
    assert len(ids) == 10
    assert all(each.startswith("sample-") for each in ids)


@pytest.mark.parametrize(
    ("theme", "title", "is_hidden"),
    [
        ("US", "US raises tariffs", True),
        ("US", "BUS drivers tell us why they strike", False),
        ("art", "Party starts its campaign", False),
        ("地震", "東京で地震が発生しました", True),
        ("Haus", "Die Stadt will in diesem Jahr neue Häuser für Familien bauen", True),
        ("ål", "Nyt mål for landsholdet", False),
    ],
)
def test_a_muted_theme_matches_whole_words_where_a_script_has_them(theme, title, is_hidden):
    entry = Entry(Article(id="a", title=title), 1, [], np.zeros(1), np.zeros(1))
    assert Mutes(themes=[theme]).hide_themes(entry) == is_hidden


def test_a_block_follows_its_story_into_a_merge(system):
    system.publish(
        {"id": "match", "title": "Rovers win the cup"}, {"id": "bank", "title": "Bank raises rates"}
    )
    blocked, other = (system.article(each)["story_id"] for each in ("bank", "match"))
    system.http.put(f"/v1/editorial/blocks/story/{blocked}")
    assert quoted(system) == {"match"}
    system.http.post(f"/v1/stories/{other}/merge", json={"story_id": blocked})
    system.settle()
    assert quoted(system) == set()
    system.http.delete(f"/v1/editorial/blocks/story/{blocked}")
    assert system.article("bank")["story_id"] == other


def test_a_blocked_article_is_not_named_as_a_reason(system):
    storms = {"coast": "Storm Berit floods the Norwegian coast", "pacific": "Typhoon Noru floods Manila"}
    system.publish(*({"id": name, "title": title} for name, title in storms.items()))
    system.click("ada", "coast")
    assert "Berit" in system.feed("ada")[0]["reasons"][0]
    system.http.put("/v1/editorial/blocks/article/coast")
    assert "Berit" not in str(system.feed("ada"))
