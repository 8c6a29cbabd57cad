import errno
import os

import pytest

from newsweave.schemas.fields import MAX_TITLE, instant

HARBOUR = {"id": "https://news.example/a/1?x=1", "title": "Skarvik harbour reopens"}


def test_sending_an_article_twice_changes_nothing(system):
    assert system.publish(HARBOUR)["accepted"] == 1
    before = system.article(HARBOUR["id"])
    system.clock.now += 3600
    assert system.publish(HARBOUR)["unchanged"] == 1
    assert system.article(HARBOUR["id"]) == before


def test_a_bad_item_is_reported_and_the_rest_are_kept(system):
    reply = system.http.post(
        "/v1/articles", content='{"id": "a", "title": "One"}\n{"id": "b"}\n{oops\n{"id": 7, "text": "Two"}'
    )
    assert (reply.status_code, reply.json()["ids"]) == (202, ["a", "7"])
    assert [error["line"] for error in reply.json()["errors"]] == [2, 3]


def test_limits_name_the_field(start_system):
    http = start_system(max_batch_items=2).http
    reply = http.post("/v1/articles", json=[{"title": "x" * (MAX_TITLE + 1)}])
    assert (reply.status_code, reply.json()["field"]) == (422, "title")
    for path in ("/v1/articles", "/v1/events"):
        reply = http.post(path, json=[HARBOUR] * 3)
        assert (reply.status_code, reply.json()["field"]) == (413, "body")


def test_a_withdrawn_article_is_gone_everywhere_and_stays_gone(sample):
    [card, *_] = sample.feed()
    focal, other = card["narrative"]["sources"][:2]
    original = sample.article(focal)
    assert sample.http.delete(f"/v1/articles/{focal}").status_code == 204
    assert focal not in str(sample.feed(limit=100))
    assert focal not in sample.related(other)
    sample.publish(original)
    assert sample.http.get(f"/v1/articles/{focal}").status_code == 410


def test_the_clock_rules_embargo_and_expiry(system):
    lifts, ends = (instant(system.clock.now + hours * 3600).isoformat() for hours in (1, 2))
    system.publish({"id": "a", "title": "Budget published", "embargo_until": lifts, "expires_at": ends})
    for served in ([], ["a"], []):
        assert system.feed_ids() == served
        assert system.http.get("/v1/articles/a").status_code == (200 if served else 404)
        system.pass_time(3600)


def test_an_expiry_that_stands_for_never_is_taken(system):
    system.publish({"id": "a", "title": "Budget published", "expires_at": "9999-12-31T23:59:59-05:00"})
    assert system.feed_ids() == ["a"]


def test_an_id_may_end_like_a_route(system):
    system.publish(
        {"id": "news/related", "title": "Ferry sails"}, {"id": "news", "title": "Ferry sails late"}
    )
    assert system.article("news/related")["title"] == "Ferry sails"
    assert system.related("news/related") == ["news"]


@pytest.mark.parametrize(
    ("path", "item"),
    [
        ("/v1/articles", {"title": "News"}),
        ("/v1/events", {"type": "click", "reader_id": "a", "article_id": "b"}),
    ],
)
def test_nothing_is_acknowledged_until_the_log_that_holds_it_is_on_disk(system, monkeypatch, path, item):
    def failing(descriptor):
        log = system.context.settings.data_dir / "newsweave.db-wal"
        assert os.path.samestat(os.fstat(descriptor), log.stat())
        raise OSError(errno.EIO, "Input/output error")

    if system.context.database.engine.dialect.name != "sqlite":
        pytest.skip("PostgreSQL syncs in its commit")
    monkeypatch.setattr("newsweave.storage.database._sync", failing)
    assert system.http.post(path, json=[item]).status_code == 503


def test_a_delete_that_overtakes_its_article_holds_and_the_sender_is_told(system):
    assert system.http.delete("/v1/articles/late").status_code == 204
    receipt = system.publish({"id": "bad"}, {"id": "a", "title": "One"}, {"id": "late", "title": "Two"})
    assert [(each["index"], each["id"]) for each in receipt["errors"]] == [(0, "bad"), (2, "late")]
    assert (receipt["accepted"], receipt["unchanged"], system.feed_ids()) == (1, 0, ["a"])


def test_deleting_related_coverage_withdraws_nothing(system):
    ids = ["news/related", "related"]
    system.publish(*({"id": each, "title": "Ferry sails"} for each in ids))
    assert system.http.delete("/v1/articles/news/related").status_code == 405
    assert [system.article(each)["id"] for each in ids] == ids
    for path in ("/v1/articles/news%2Frelated", "/v1/articles/related"):
        assert (system.http.delete(path).status_code, system.http.get(path).status_code) == (204, 410)
