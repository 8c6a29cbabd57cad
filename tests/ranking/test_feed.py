import pytest

from newsweave.ranking.counters import BUSY_CLICKS
from newsweave.ranking.ranker import Ranker
from tests.support.system import SAMPLE_ARTICLES, eventually


def test_an_empty_system_gives_an_empty_feed(system):
    assert system.feed() == []


def test_cards_are_one_a_story_each_with_a_reason_and_cited_sentences(sample):
    cards = sample.feed(limit=100)
    assert len({card["story_id"] for card in cards}) == len(cards) >= 11
    for card in cards:
        narrative = card["narrative"]
        assert card["reasons"]
        assert narrative["sources"][0] == card["article"]["id"]
        assert len(narrative["sources"]) <= 4
        assert sample.get(f"/v1/narratives/{narrative['id']}") == narrative
        for sentence in narrative["sentences"]:
            assert sentence["sources"]
            for each in sentence["sources"]:
                own = sentence["passages"].get(each, sentence["text"])
                assert own.rstrip(".") in sample.article(each)["body"]


def test_the_feed_leans_to_what_was_clicked_and_leaves_it_out(sample):
    # A story that was read comes back only with new facts, so there must be others on the subject.
    titles = {
        "Astronauts repair the space station's solar panels": "Science",
        "Astronomers discover a moon in orbit around a distant planet": "Science",
        "Space agency will launch a rover to Mars": "Science",
        "Violinist wins music prize": "Culture",
        "Parliament debates the pension age": "Politics",
    }
    sample.publish(*({"title": title, "category": category} for title, category in titles.items()))
    clicked = {"sample-probe-1", "sample-telescope-1", "sample-rocket-3"}
    sample.click("ada", *clicked)
    cards = sample.feed("ada", 100)
    assert [card["article"]["category"] for card in cards[:3]] == ["Science"] * 3
    assert cards[0]["reasons"][0].startswith("Because you read")
    assert clicked.isdisjoint(card["article"]["id"] for card in cards)


def test_a_stated_interest_leads_the_feed(sample):
    sample.http.put("/v1/readers/ada/interests", json={"interests": ["vaccines"]})
    sample.settle()
    [card] = sample.feed("ada", 1)
    assert (card["article"]["category"], card["reasons"][0]) == ("Health", "You follow “vaccines”")


def test_an_unknown_reader_gets_what_is_trending_until_it_fades(sample):
    for reader in range(6):
        sample.click(f"reader-{reader}", "sample-bank-2")
    [card] = sample.feed(limit=1)
    assert (card["article"]["id"], card["reasons"][0]) == ("sample-bank-2", "Trending now")
    sample.clock.now += 2 * 86_400
    assert all("Trending now" not in card["reasons"] for card in sample.feed())


def test_on_a_busy_site_a_readers_own_click_counts_at_once_and_the_crowds_soon(sample):
    def crowd_clicks(article_id, readers):
        click = {"type": "click", "article_id": article_id}
        sample.post("/v1/events", [click | {"reader_id": str(number)} for number in range(readers)])
        sample.settle()

    crowd_clicks("sample-bank-2", BUSY_CLICKS + 50)
    assert sample.feed_ids("ada", 1) == ["sample-bank-2"]
    sample.click("ada", "sample-bank-2")
    assert "sample-bank-2" not in sample.feed_ids("ada")
    crowd_clicks("sample-cup-2", 10 * BUSY_CLICKS)
    story_id = sample.article("sample-cup-2")["story_id"]  # Another of its reports may head the card.
    eventually(lambda: sample.feed(limit=1)[0]["story_id"] == story_id)


def test_an_archive_gives_a_full_feed_even_after_one_new_article(system):
    system.publish(*(each | {"published_at": "2019-05-01"} for each in SAMPLE_ARTICLES))
    system.publish({"id": "today", "title": "Violinist wins music prize"})
    ids = system.feed_ids()
    assert (len(ids), ids[0]) == (10, "today")


def test_pages_neither_repeat_nor_skip_while_scores_move(sample):
    stories, cursor = [], ""
    while cursor is not None:
        page = sample.get("/v1/readers/ada/feed", limit=3, cursor=cursor)
        stories += [card["story_id"] for card in page["items"]]
        cursor = page["cursor"]
        sample.click(f"reader-{len(stories)}", SAMPLE_ARTICLES[len(stories)]["id"])
    assert sorted(stories) == sorted(card["story_id"] for card in sample.feed(limit=100))
    assert sample.http.get("/v1/readers/ada/feed?cursor=!").status_code == 422


def test_rank_scores_every_article_even_a_read_or_unknown_one(sample):
    sample.click("ada", "sample-cup-1")
    given = ["unknown", "sample-bank-1", "sample-cup-2", "sample-cup-1"]
    items = sample.http.post("/v1/rank", json={"reader_id": "ada", "article_ids": given}).json()["items"]
    ranked = [item["article_id"] for item in items]
    assert (set(ranked[:2]), ranked[2:]) == ({"sample-cup-1", "sample-cup-2"}, ["sample-bank-1", "unknown"])


def test_a_new_article_is_shown_even_among_favourites(sample):
    sample.click("ada", "sample-probe-1", "sample-cup-1", "sample-bank-1")
    seen = [each["id"] for each in SAMPLE_ARTICLES]
    sample.post("/v1/events", [{"type": "impression", "reader_id": "bo", "article_ids": seen}])
    sample.publish({"id": "new", "title": "Violinist wins music prize"})
    assert "new" in sample.feed_ids("ada", 5)


@pytest.mark.parametrize(("diversity", "categories"), [(0, 1), (1, 3)])
def test_diversity_spreads_the_categories(start_system, diversity, categories):
    system = start_system(diversity=diversity)
    system.publish(*SAMPLE_ARTICLES)
    system.http.put("/v1/readers/ada/interests", json={"interests": ["space rockets, comets and planets"]})
    system.settle()
    assert len({card["article"]["category"] for card in system.feed("ada", 3)}) == categories


def test_rank_takes_numbers_repeats_and_nothing(sample):
    def ranked(ids):
        reply = sample.http.post("/v1/rank", json={"reader_id": 7, "article_ids": ids})
        return [item["article_id"] for item in reply.json()["items"]]

    assert (ranked([]), ranked([5, "5"])) == ([], ["5", "5"])


def test_a_story_that_was_read_returns_only_with_new_facts(sample):
    sample.click("ada", "sample-probe-4")
    story = sample.article("sample-probe-4")["story_id"]
    assert story not in [card["story_id"] for card in sample.feed("ada", 100)]
    text = "The Halcyon probe's lander touched down on comet Brask and drilled 40 centimetres into its ice."
    sample.publish({"id": "landed", "title": "Halcyon lander touches down on comet Brask", "body": text})
    [card] = sample.feed("ada", 1)
    assert (card["article"]["id"], card["reasons"][1]) == ("landed", "New in a story you read")


def test_cards_rendered_ahead_are_those_that_a_request_would_render_and_follow_a_correction(sample):
    def cards(ranker):
        with sample.context.database.transaction() as tx:
            page = ranker.feed(tx, "ada", 100, frozenset())
        return {card.focal.id: (card.text.article, card.text.narrative) for card in page.cards}

    warmed = Ranker(sample.context)
    eventually(warmed.warmer.step)
    while warmed.warmer.step():
        pass
    before = cards(warmed)
    assert before == cards(Ranker(sample.context))
    corrected = next(each for each in SAMPLE_ARTICLES if each["id"] in before)
    sample.publish(corrected | {"title": f"{corrected['title']}, officials say"})
    assert cards(warmed) == cards(Ranker(sample.context)) != before
