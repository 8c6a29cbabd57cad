import json

from sqlalchemy import select

from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.topic import RawMessage
from newsweave.ingest.upkeep import DAY, retire_old_articles
from newsweave.storage.tables.ingest import articles
from tests.support.processes import newsweave

HARBOUR = {"id": "a", "title": "Harbour reopens", "published_at": "2001-01-01"}


def test_the_input_topics_are_validated_like_requests_and_a_bad_item_loses_no_other(system):
    click = {"id": "c", "type": "click", "reader_id": "ada", "article_id": "a"}
    with system.context.database.transaction() as tx:
        tx.emit(ARTICLES_IN, [RawMessage(text="{oops"), RawMessage(text=json.dumps([{"id": "b"}, HARBOUR]))])
        tx.emit(INTERACTIONS_IN, [RawMessage(text=json.dumps(click))] * 2)
    system.settle()
    assert system.article("a")["clicks"] == 1
    reasons = " ".join(letter["reason"] for letter in system.get("/v1/dead-letters")["items"])
    assert "not valid JSON" in reasons
    assert "item 1" in reasons


def test_retention_counts_from_arrival_and_spares_tombstones(system):
    def after(days):
        system.clock.now += days * DAY
        with system.context.database.transaction() as tx:
            retire_old_articles(system.context.settings, tx)
            kept = sorted(tx.column(select(articles.c.id)))
        system.settle()
        return system.feed_ids(), kept

    system.publish(HARBOUR, {"id": "gone", "title": "Budget passes"})
    system.http.delete("/v1/articles/gone")
    assert [after(89), after(2), after(2)] == [(["a"], ["a", "gone"]), ([], ["a", "gone"]), ([], ["gone"])]
    system.publish(HARBOUR, {"id": "gone", "title": "Budget passes"})
    assert system.feed_ids() == ["a"]


def test_a_dry_run_prints_the_articles_and_counts_and_goes_on_past_a_bad_file(tmp_path):
    (tmp_path / "a.txt").write_text("Just some words")
    (tmp_path / "b.jsonl").write_text(f'{json.dumps(HARBOUR)}\n{{"id": "empty"}}\n')
    result = newsweave("ingest", "--dry-run", tmp_path)
    assert (result.returncode, json.loads(result.stdout)["title"]) == (1, "Harbour reopens")
    assert "a.txt: not a feed" in result.stderr
    assert "b.jsonl: 1 accepted, 0 updated, 0 unchanged, 0 skipped, 1 refused" in result.stderr
