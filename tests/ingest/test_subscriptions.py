import threading

import pytest

from newsweave.ingest import service
from newsweave.ingest.polling import lease_due, poll
from newsweave.ingest.store import load_stored
from newsweave.storage.tables.ingest import subscriptions
from tests.support.processes import stub_server
from tests.support.system import eventually


def rss(*items):
    entries = "".join(
        f"<item><guid isPermaLink='false'>{guid}</guid><link>https://news.example/{page}</link>"
        f"<title>{title}</title><description>{text}</description></item>"
        for guid, page, title, text in items
    )
    return f"<rss version='2.0'><channel>{entries}</channel></rss>".encode()


HARBOUR = ("1", "harbour", "Harbour reopens", "Ships are back.")


@pytest.fixture
def publisher():
    """A server that gives the queued answers in turn, and keeps the requests."""

    class Publisher:
        def __init__(self):
            self.answers, self.requests = [], []

        def __call__(self, request, body):
            self.requests.append(request)
            return self.answers.pop(0)

    publisher = Publisher()
    with stub_server(publisher) as publisher.url:
        yield publisher


@pytest.fixture
def subscribed(start_system, publisher):
    system = start_system(allow_private_urls=True, max_feed_bytes=10_000)
    assert (
        system.http.post("/v1/subscriptions", json={"url": f"{publisher.url}/feed?key=hunter2"}).status_code
        == 201
    )
    return system


def poll_after(system, seconds):
    system.clock.now += seconds
    with system.context.database.transaction() as tx:
        due = lease_due(tx, 10)
    for feed in due:
        poll(system.context, feed)
    system.settle()
    return system.get("/v1/subscriptions")["items"][0]


def test_a_feed_is_followed_through_a_redirect_and_asked_only_for_changes(subscribed, publisher):
    publisher.answers += [
        (301, {"Location": "/moved"}, b""),
        (200, {"ETag": '"v1"'}, rss(HARBOUR)),
        (304, {}, b""),
    ]
    health = poll_after(subscribed, 0)
    assert subscribed.feed_ids() == [f"{health['id']}:1"]
    poll_after(subscribed, 10)
    assert len(publisher.requests) == 2
    health = poll_after(subscribed, 300)
    assert publisher.requests[-1].headers["If-None-Match"] == '"v1"'
    assert (health["state"], health["receipt"]["accepted"]) == ("ok", 1)
    assert "hunter2" not in str(health)


def test_a_failing_feed_is_tried_less_often_and_not_before_it_asks(subscribed, publisher):
    publisher.answers += [
        (500, {}, b""),
        (500, {}, b""),
        (429, {"Retry-After": "7200"}, b""),
        (200, {}, rss(HARBOUR)),
    ]
    failures = [poll_after(subscribed, seconds)["failures"] for seconds in (0, 301, 301, 301, 7000, 201)]
    assert failures == [1, 2, 2, 3, 3, 0]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([(200, {}, b" " * 10_001)], "larger than 10000 bytes"),
        ([(200, {}, b"<html><body>Hello</body></html>")], "a web page"),
        ([(302, {"Location": "/again"}, b"")] * 6, "redirects"),
        ([(302, {"Location": "file:///feed.xml"}, b"")], "http or https"),
    ],
)
def test_a_feeds_health_gives_the_cause(subscribed, publisher, answers, cause):
    publisher.answers += answers
    assert cause in poll_after(subscribed, 0)["error"]


@pytest.mark.parametrize(
    ("second", "titles"),
    [
        (
            ("2", "harbour?utm_source=rss", "Harbour is open again", "Ships are back."),
            {"Harbour is open again"},
        ),
        (("1", "budget", "Budget passes", "Taxes rise."), {"Harbour reopens", "Budget passes"}),
        (
            ("1", "budget", "Budget passes in parliament", "Ships are back."),
            {"Harbour reopens", "Budget passes in parliament"},
        ),
        (("1", "harbour", "Budget passes", "Taxes rise."), {"Harbour reopens", "Budget passes"}),
        (("2", "harbour", "Budget passes", "Taxes rise."), {"Harbour reopens", "Budget passes"}),
        (("1", "harbour-open", "Harbour is open again", "Ships are back."), {"Harbour is open again"}),
    ],
    ids=[
        "guid follows headline",
        "guid reused",
        "guid and teaser reused",
        "guid and page reused",
        "page reused",
        "link follows headline",
    ],
)
def test_each_distinct_article_is_kept_once_from_poll_to_poll(subscribed, publisher, second, titles):
    for items in ([HARBOUR], [second], [second]):
        publisher.answers.append((200, {}, rss(*items)))
        health = poll_after(subscribed, 301)
    with subscribed.context.database.transaction() as tx:
        assert {each.article.title for each in load_stored(tx).values()} == titles
    assert (subscribed.get("/v1/status")["articles"], health["receipt"]["unchanged"]) == (len(titles), 1)


def test_a_withdrawn_article_does_not_return_under_a_new_guid(subscribed, publisher):
    publisher.answers += [(200, {}, rss(HARBOUR)), (200, {}, rss(("2", *HARBOUR[1:])))]
    subscribed.http.delete(f"/v1/articles/{poll_after(subscribed, 0)['id']}:1")
    poll_after(subscribed, 301)
    assert subscribed.feed() == []


def test_a_feed_that_hangs_stalls_no_other_and_equal_guids_do_not_collide(start_system, tmp_path):
    released = threading.Event()

    def answer(request, body):
        if request.path == "/a-hung":
            released.wait()
        return 200, {}, rss(HARBOUR)

    with stub_server(answer) as url:
        opml = tmp_path / "feeds.opml"
        opml.write_text(f'<opml><body><outline xmlUrl="{url}/b"/><outline xmlUrl="{url}/c"/></body></opml>')
        system = start_system(feeds=[f"{url}/a-hung"], feeds_opml=opml, fetch_seconds=120)
        service.build(system.context).prepare()
        system.embedded.tasks["polling"].step()

        def states():
            return [feed["state"] for feed in system.get("/v1/subscriptions")["items"]]

        eventually(lambda: states() == ["waiting", "ok", "ok"])
        released.set()
        eventually(lambda: states() == ["ok"] * 3)
    assert system.get("/v1/status")["articles"] == 3


def test_a_key_in_a_feeds_path_is_neither_logged_nor_listed(start_system, publisher, caplog):
    system = start_system(allow_private_urls=True)
    url = f"{publisher.url}/hunter2/0f3a9c1d7be24a6f8e51.xml"
    listed = system.http.post("/v1/subscriptions", json={"url": url}).json()
    publisher.answers.append((500, {}, b""))
    with system.context.database.transaction() as tx:
        [feed] = lease_due(tx, 1)
    poll(system.context, feed)
    ours = " ".join(each.getMessage() for each in caplog.records if each.name.startswith("newsweave"))
    assert listed["id"] in ours
    assert "hunter2" not in ours
    assert listed["url"].endswith("/hunter2/….xml")


def test_one_owners_feeds_take_no_place_from_anothers(database):
    row = {"url": "https://news.example/", "origin": "api", "due_at": 0, "validators": {}, "failures": 0}
    with database.transaction() as tx:
        tx.insert(subscriptions, [{"id": id_} | row for id_ in ("wire:1", "wire:2", "rival:1", "rival:2")])
        assert sorted(each.id for each in lease_due(tx, 2, {"wire": 0})) == ["rival:1", "rival:2"]
