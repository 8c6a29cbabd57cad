import json
from pathlib import Path

import numpy as np
import pytest

from newsweave.config.models import SENTENCE_MODEL
from newsweave.models.encoder import Encoder
from newsweave.ranking.languages import accepted_languages
from newsweave.schemas.article import Article
from newsweave.storage.entries import Entry
from newsweave.storage.roster import Roster

ARTICLES = list(map(json.loads, Path(__file__).with_name("four-languages.jsonl").read_text().splitlines()))


def cards(system, reader, header="", **params):
    reply = system.http.get(f"/v1/readers/{reader}/feed", params=params, headers={"Accept-Language": header})
    return [item["article"]["id"] for item in reply.json()["items"]]


def languages(*given, **params):
    return {each[:2] for each in cards(*given, **params)}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("de-CH, de;q=0.9, EN; q=0.5, *;q=0.1", ["de", "de", "en"]),
        ("fr;q=0, pt-BR", ["pt"]),
        ("es;q=much,,;, en", ["en"]),
        ("", []),
    ],
)
def test_a_header_gives_the_languages_that_it_accepts(header, expected):
    assert accepted_languages(header) == expected


@pytest.mark.parametrize(("declared", "offered"), [(None, {"en"}), ("de", {"en", "de"})])
def test_a_rare_language_is_on_offer_only_if_its_publisher_declares_it(declared, offered):
    articles = [Article(id=str(n), title="The council has approved the new bridge") for n in range(40)]
    articles.append(Article(id="de", title="Der Stadtrat hat die neue Brücke genehmigt", language=declared))
    roster = Roster(Entry(each, 1, [], *np.ones((2, 64), np.float32)) for each in articles)
    assert roster.languages == offered
    roster.remove(["de"])
    assert roster.languages == {"en"}


def test_a_choice_beats_clicks_which_beat_the_browser_and_no_feed_is_left_empty(system):
    system.publish(*ARTICLES)
    assert languages(system, "new", "zh-CN,ja;q=0.8") == {"zh"}
    assert languages(system, "new", "ja") == languages(system, "new") >= {"de", "zh"}
    system.click("ada", "de5")
    assert languages(system, "ada", "zh") == {"de"}
    assert cards(system, "ada", "zh", languages="pt-BR") == ["pt1"]
    system.click("bo", "en1")
    assert languages(system, "bo") >= {"de", "zh"}
    assert system.http.get("/v1/readers/ada/feed?languages=german").status_code == 422


class TestOneStoryInSeveralLanguages:
    @pytest.fixture(params=[False, True], ids=["default", "multilingual"])
    def multilingual(self, request):
        return request.param

    @pytest.fixture
    def encoder(self, encoder, multilingual):
        return Encoder(SENTENCE_MODEL) if multilingual else encoder

    def test_its_card_is_a_report_in_the_readers_language(self, start_system, multilingual):
        system = start_system(multilingual=multilingual)
        system.publish(*ARTICLES)
        system.click("ada", "de6")
        feed = system.feed("ada")
        [fire] = [each for each in feed if each["story_id"] == system.article("de2")["story_id"]]
        assert fire["article"]["id"] in ("de1", "de2")
        assert {source[:2] for each in feed for source in each["narrative"]["sources"]} == {"de"}
        assert cards(system, "new", "en") == ["en1"]
