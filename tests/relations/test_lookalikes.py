# ruff: noqa: E501
import numpy as np
import pytest

from newsweave.nlp.terms import BUCKETS
from newsweave.relations import offline
from newsweave.relations.rarity import Rarity
from newsweave.schemas.article import Article
from newsweave.schemas.fields import instant
from newsweave.storage.tables.relations import word_counts

LOOKALIKES = [
    (
        "Tessalians vote for the members of the Supreme Council.",
        "Nordsunders vote for the members of the Supreme Council of the republic of Nordsund.",
    ),
    (
        "Citizens in Orrin vote to elect 120 seats of the National Assembly.",
        "Citizens of Lenna vote to elect 45 seats of the National Assembly.",
    ),
]


@pytest.mark.parametrize("texts", LOOKALIKES)
def test_reports_that_share_only_an_institutions_name_are_not_fused(system, texts):
    system.publish(*({"id": place, "text": text} for place, text in enumerate(texts)))
    assert {len(card["narrative"]["sources"]) for card in system.feed()} == {1}


def test_coverage_from_long_ago_is_related_though_not_of_the_same_story(system):
    system.publish(
        {"id": "old", "text": "Storm Ondine floods the port of Skarvik.", "published_at": "2020-01-01"},
        {"id": "other", "text": "A young violinist wins a music prize."},
        {"id": "new", "text": "Skarvik finishes a sea wall against floods like Storm Ondine's."},
    )
    assert (system.related("new"), system.related("old")) == (["old"], ["new"])
    assert system.article("new")["story_id"] != system.article("old")["story_id"]


CRASHES = [
    "One killed in crash on Highway 9",
    "Driver dies five days after crash",
    "Police identify motorcyclist killed in crash",
    "Two injured as school bus crashes",
    "Man killed in single-vehicle crash, police say",
    "Truck crash closes highway for hours",
    "Driver charged in fatal crash",
    "Woman injured in hit-and-run crash, police say",
    "Five-vehicle crash leaves one dead",
    "Teen driver killed in highway crash",
]


def test_loosely_alike_headlines_are_a_story_for_a_day_but_not_for_weeks(encoder):
    def largest_story(hours_apart):
        times = (instant(1e9 + 3_600 * hours_apart * n) for n in range(len(CRASHES)))
        articles = [
            Article(id=text, title=text, published_at=at) for text, at in zip(CRASHES, times, strict=True)
        ]
        placer = offline.cluster(offline.embed(articles, encoder.encode), offline.built_in_likeness(False))
        return max(map(len, offline.stories(placer).values()))

    assert largest_story(48) <= len(CRASHES) / 2 < largest_story(1)


def test_a_sequel_finds_its_story_by_name_past_articles_that_read_more_alike(system, clock):
    def publish(key, hours_ago, text):
        system.publish(
            {"id": key, "text": text, "published_at": instant(clock() - 3_600 * hours_ago).isoformat()}
        )

    publish("charge", 9, "Die Polizei wirft dem Bäcker Jorrit Quandtner vor, Mehl gestohlen zu haben.")
    towns = [
        "Aalen",
        "Bonn",
        "Celle",
        "Dessau",
        "Emden",
        "Fulda",
        "Gera",
        "Halle",
        "Jena",
        "Kiel",
        "Lünen",
        "Mainz",
    ]
    system.publish(
        *({"id": town, "text": f"Das Gericht in {town} hat das Verfahren eingestellt."} for town in towns)
    )
    publish("cleared", 1, "Das Gericht hat das Verfahren gegen Jorrit Quandtner eingestellt.")
    assert system.article("cleared")["story_id"] == system.article("charge")["story_id"]


def test_a_closing_dairy_is_not_a_closing_airport(system):
    system.publish(
        {"id": "dairy", "title": "Forty jobs go as Zorvik dairy closes", "text": "The Zorvik dairy will shut in May with the loss of 40 jobs."},
        {"id": "airport", "title": "Norvik airport to close", "text": "Norvik airport will close in June. About 200 staff will lose their jobs."},
    )  # fmt: skip
    assert system.article("dairy")["story_id"] != system.article("airport")["story_id"]


def test_words_are_counted_again_where_no_counts_are_stored(system):
    system.publish(*({"id": text, "title": text} for text in CRASHES))
    words = np.arange(BUCKETS)
    with system.context.database.transaction() as tx:
        stored = Rarity.load(tx).weights(words)
        tx.execute(word_counts.delete())
        np.testing.assert_equal(Rarity.load(tx).weights(words), stored)
    assert stored.min() < stored.max()
