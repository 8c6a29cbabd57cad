from sqlalchemy import select

from newsweave.config.settings import Settings
from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.ingest.intake import accept_articles
from newsweave.narratives import analysis
from newsweave.schemas.article import Article
from newsweave.storage.tables.narratives import analyses
from tests.support.ferry import FIRE, texts

CLAIM = "The town of Gault is adding sedatives to its tap water."
CHECK = {
    "id": "check",
    "body": f"{CLAIM} That is the claim in a video. {'Many have shared it. ' * 20}It is false.",
}
CARS = {
    "id": "cars",
    "title": "Orlo council bans cars from old town",
    "text": "Orlo council voted to ban cars from the old town from September to cut pollution.",
}


def test_a_card_is_the_publishers_headline_until_its_article_is_analysed(system, events):
    system.analyses = False
    system.publish(FIRE, CHECK | {"source": "Gault Post"})
    cards = {card["article"]["id"]: card["narrative"] for card in system.feed()}
    assert all(each["is_headline_only"] for each in cards.values())
    assert texts(cards["fire"]) == [cards["fire"]["short_text"]] == [FIRE["title"]]
    assert texts(cards["check"]) == ["A new report from Gault Post"]
    assert system.get("/v1/status")["unanalysed"] == 2
    assert [each.materially_new for each in events()] == [False, False]

    system.analyses = True
    assert [(each.revision, each.materially_new, each.corrected) for each in events()] == [
        (2, True, False)
    ] * 2
    assert texts(system.get(f"/v1/narratives/{cards['fire']['id']}")) == [FIRE["body"]]
    assert system.get("/v1/status")["unanalysed"] == 0


def test_what_readers_were_shown_is_analysed_first(system):
    system.analyses = False
    system.publish(FIRE | {"published_at": "2020-01-01T00:00:00Z"})
    system.feed()
    system.publish(*({"title": f"Result {n} of the chess league"} for n in range(2 * analysis.AT_ONCE)))
    system.embedded.tasks[analysis.TASK].step()
    assert system.context.catalog.entries(["fire"])["fire"].analysis


def test_only_new_text_is_analysed_again_and_withdrawn_text_leaves_nothing(system):
    system.publish(FIRE)
    system.analyses = False
    system.publish(FIRE | {"category": "Shipping"})
    assert texts(system.feed()[0]["narrative"]) == [FIRE["body"]]
    system.publish(FIRE | {"body": "Smoke was seen on the Aurora, but there was no fire."})
    assert texts(system.feed()[0]["narrative"]) == [FIRE["title"]]
    with system.context.database.transaction() as tx:
        assert tx.column(select(analyses.c.document)) == [None]
    system.http.delete("/v1/articles/fire")
    system.settle()
    with system.context.database.transaction() as tx:
        assert not tx.rows(select(analyses))


def test_a_text_that_returns_while_another_is_analysed_is_not_left_out(system, analyser, monkeypatch):
    def store(article):
        with system.context.database.transaction() as tx:
            accept_articles(tx, Settings(), [Article(**article)])

    def overtaken(article):
        monkeypatch.undo()
        store(FIRE)
        system.embedded.runner.settle(60)
        return analyser.analyse(article)

    system.analyses = False
    system.publish(FIRE)
    with monkeypatch.context() as behind:  # The queue has yet to hear of the correction.
        behind.setattr(analysis, "queue", lambda *_: None)
        system.publish(FIRE | {"body": "Smoke was seen on the Aurora, but there was no fire."})
    monkeypatch.setattr(analyser, "analyse", overtaken)
    system.embedded.tasks[analysis.TASK].step()
    system.analyses = True
    system.settle()
    assert texts(system.feed()[0]["narrative"]) == [FIRE["body"]]


def test_an_event_of_a_revision_that_a_restore_lost_hides_no_article(system):
    with system.context.database.transaction() as tx:
        accept_articles(tx, Settings(), [Article(**FIRE)])
        tx.emit(ARTICLES, [ArticleChanged(article_id="fire", revision=3)])
    system.settle()
    assert [texts(card["narrative"]) for card in system.feed()] == [[FIRE["body"]]]


def test_what_is_no_news_gets_no_card(system):
    plea = "We need your help. Donate $5 today to keep our journalism free for all. Thank you!"
    system.publish(FIRE, {"id": "plea", "title": "Support us", "body": plea})
    assert system.feed_ids() == ["fire"]


def test_a_read_story_returns_for_a_new_fact_but_not_for_new_words(system):
    system.publish(CARS)
    system.click("ada", "cars")
    reworded = (
        "Motorists will be barred from the old town of Orlo starting in September, "
        "after councillors backed a plan aimed at cleaner air."
    )
    system.publish({"id": "again", "title": "Orlo old town to go car-free", "text": reworded})
    assert system.article("again")["story_id"] == system.article("cars")["story_id"]
    assert system.feed("ada") == []
    suit = "A group of 40 shopkeepers has sued Orlo council over its ban on cars in the old town."
    system.publish({"id": "suit", "title": "Shopkeepers sue over Orlo old town car ban", "text": suit})
    [card] = system.feed("ada")
    assert card["narrative"]["whats_new"] and texts(card["narrative"]) == [suit]
