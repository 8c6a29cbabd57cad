import json

import pytest
from sqlalchemy import select

from newsweave.cli.ingest import Client
from newsweave.config.durations import DAY
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.topic import RawMessage
from newsweave.ingest.importing import import_articles
from newsweave.ingest.sources import File
from newsweave.ingest.upkeep import retire_old_articles
from newsweave.runtime.dead_letters import FAILURES_A_MINUTE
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


def test_a_redrive_counts_no_good_item_again_and_junk_holds_nothing_up(system):
    click = {"type": "click", "reader_id": "ada", "article_id": "a"}
    system.publish(HARBOUR)
    with system.context.database.transaction() as tx:
        junk = [RawMessage(text="{oops")] * (FAILURES_A_MINUTE + 1)
        tx.emit(INTERACTIONS_IN, [*junk, RawMessage(text=json.dumps([click, click | {"type": "like"}]))])
    system.settle()
    assert system.http.post("/v1/dead-letters/redrive", json={}).json() == {"redriven": len(junk) + 1}
    system.settle()
    assert system.article("a")["clicks"] == 1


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


def atom(system, *entries, tombstone=None):
    items = "".join(
        f"<entry><id>{guid}</id><link href='https://news.example/{page}'/><title>{title}</title>"
        f"<summary>A fire broke out in a Skarvik warehouse.</summary>"
        f"<updated>2026-01-01T{hour}:00:00Z</updated></entry>"
        for guid, page, title, hour in entries
    )
    if tombstone:
        items += "<deleted-entry xmlns='http://purl.org/atompub/tombstones/1.0' "
        items += f"ref='{tombstone}' when='2026-01-02T00:00:00Z'/>"
    reply = system.http.post(
        "/v1/articles", content=f"<feed xmlns='http://www.w3.org/2005/Atom'>{items}</feed>"
    )
    assert reply.status_code == 202
    system.settle()
    return system.get("/v1/status")["articles"], [card["article"]["title"] for card in system.feed()]


@pytest.mark.parametrize(
    ("guid", "page"), [("tag:1", "five-dead"), ("tag:2", "fifty-dead")], ids=["new slug", "new guid"]
)
def test_a_correction_replaces_its_article_and_a_tombstone_then_finds_it(system, guid, page):
    first, corrected = ("tag:1", "fifty-dead", "Fifty dead", 10), (guid, page, "Five dead", 11)
    atom(system, first)
    assert atom(system, corrected) == (1, ["Five dead"])
    assert atom(system, tombstone=guid) == (0, [])
    assert atom(system, first) == atom(system, corrected) == (0, [])


def test_a_restamped_entry_neither_rises_nor_undoes_a_withdrawal(system):
    system.clock.now = 1_767_265_200  # 2026-01-01T11:00Z
    atom(system, ("tag:1", "fire", "Five dead", 10))
    atom(system, ("tag:1", "fire", "Five dead", 11))
    article = system.article("tag:1")
    assert (article["published_at"], article["revision"]) == ("2026-01-01T10:00:00Z", 1)
    system.http.delete("/v1/articles/tag:1")
    assert atom(system, ("tag:1", "fire", "Five dead", 12)) == (0, [])


def test_what_the_command_has_read_is_stored_as_it_printed_it(system):
    body = "First.\n\nWrite <script> and </div><br> with care.\n\nLast."
    system.http.post("/v1/articles?exact=true", json={"id": "a", "body": body})
    assert system.article("a")["body"] == body


def test_a_stale_message_leaves_a_dead_letter_without_its_text(system):
    system.publish(HARBOUR | {"version": 2})
    with system.context.database.transaction() as tx:
        tx.emit(ARTICLES_IN, [RawMessage(text=json.dumps({"id": "a", "title": "Stale", "version": 1}))])
    system.settle()
    [letter] = system.get("/v1/dead-letters")["items"]
    assert "a later version is stored" in letter["reason"]
    assert "Stale" not in str(letter)
    system.http.post("/v1/dead-letters/redrive", json={})
    system.settle()
    assert system.get("/v1/dead-letters")["items"] == []


def test_the_command_names_its_file_so_that_running_it_again_undoes_no_correction(
    system, tmp_path, monkeypatch
):
    def call(method, _url, path, _key, **request):
        return system.http.request(method, path, **request).raise_for_status().json()

    def ingest():
        return import_articles(File(file), system.context.settings, Client("", None, False).send_articles)

    monkeypatch.setattr("newsweave.cli.ingest.call", call)
    (file := tmp_path / "news.csv").write_text("id,title\n1,Nineteen dead")
    assert [ingest(), ingest()] == [True, True]
    system.publish({"id": "1", "title": "Nine dead"})
    assert (ingest(), system.article("1")["title"]) == (False, "Nine dead")
