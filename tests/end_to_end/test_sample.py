"""The installed command on the sample, with the real encoder, LLM and checker."""

import json

import pytest

from newsweave.config.settings import Settings
from tests.support.processes import Server, newsweave, stub_server
from tests.support.system import SAMPLE_ARTICLES, eventually

RSS = b"""<rss version="2.0"><channel><title>Arts</title>
<item><guid>1</guid><title>Violinist wins music prize</title></item></channel></rss>"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        stub_server(lambda request, body: (200, {}, RSS)) as feed_url,
        Server(tmp_path_factory.mktemp("sample"), "--sample", feed_url) as server,
    ):
        server.settle()
        # The default LLM is slow, and smaller ones write nothing that passes. So a story that it
        # is known to write goes to the head of the queue.
        server.http.put(pin := "/v1/editorial/pins/sample-cup-1")
        for reader in ("bo", *(f"fan-{n}" for n in range(5))):
            assert server.feed_ids(reader, limit=1) == ["sample-cup-1"]
        server.http.delete(pin)
        yield server


def generated(server, reader):
    narratives = (card["narrative"] for card in server.feed(reader, limit=100))
    return [each for each in narratives if any(sentence["generated"] for sentence in each["sentences"])]


def test_the_sample_and_the_feed_url_are_loaded(server):
    titles = [card["article"]["title"] for card in server.feed(limit=100)]
    assert "Violinist wins music prize" in titles
    assert len(titles) > 10


def test_three_clicks_change_the_feed_and_the_profile(server):
    server.click("ada", "sample-storm-1", "sample-storm-2", "sample-river-1")
    assert [card["article"]["category"] for card in server.feed("ada")[:2]] == ["Weather"] * 2
    assert "flood" in " ".join(server.profile("ada")["interests"])


def test_the_local_llm_writes_a_checked_narrative_which_is_streamed(server):
    with server.http.stream("GET", "/v1/readers/bo/stream", headers={"Last-Event-ID": "0"}) as stream:
        narrative = eventually(lambda: generated(server, "bo"), 1200)[0]
        changes = (json.loads(line[6:])["data"] for line in stream.iter_lines() if line.startswith("data: "))
        assert any(change["narrative"] == narrative for change in changes)
    assert (narrative["method"], narrative["model"]) == ("generated", Settings().llm_model)
    assert len(narrative["sources"]) >= 2
    bodies = {each: server.article(each)["body"] for each in narrative["sources"]}
    for sentence in narrative["sentences"]:
        quoted = {each: sentence["passages"].get(each, sentence["text"]) for each in sentence["sources"]}
        assert quoted and all(line in bodies[each] for each in quoted for line in quoted[each].splitlines())
        if sentence["generated"]:
            assert sentence["support"] >= 0.5
            assert all(sentence["text"] not in body for body in bodies.values())
            assert quoted[sentence["sources"][0]].splitlines()[0] in sentence["evidence"]


def test_a_new_article_reaches_feeds_and_related_lists(server, tmp_path):
    file = tmp_path / "late.csv"
    file.write_text("id,title\nlate,Halcyon probe's lander touches down on comet Brask\n")
    assert newsweave("ingest", file, "--url", server.url).returncode == 0
    server.settle()
    assert "late" in server.related("sample-probe-1")
    assert "late" in server.feed_ids(limit=100)


def test_after_kill_9_everything_is_there_and_counted_once(server):
    narrative = eventually(lambda: generated(server, "bo"), 1200)[0]
    articles = server.get("/v1/status")["articles"]
    story = server.article("sample-bank-1")["story_id"]
    clicks = [
        {"id": n, "type": "click", "reader_id": f"r{n % 50}", "article_id": "sample-bank-1"}
        for n in range(5_000)
    ]
    notes = [
        {"id": f"note-{n}", "title": f"Timetable change number {n}", "date": "2020-01-01"} for n in range(200)
    ]
    assert server.http.post("/v1/articles", json=notes).status_code == 202
    assert server.http.post("/v1/events", json=clicks).status_code == 202
    server.restart()
    server.settle()
    for _ in ("as accepted", "after a retry"):
        assert server.article("sample-bank-1")["clicks"] == 5_000
        assert server.profile("r7")["clicks"] == 100
        server.post("/v1/events", clicks)
    status = server.get("/v1/status")
    assert (status["articles"], status["dead_letters"]) == (articles + len(notes), 0)
    assert all(server.article(each["id"])["story_id"] for each in notes + SAMPLE_ARTICLES)
    assert server.article("sample-bank-1")["story_id"] == story
    assert "sample-bank-2" in server.related("sample-bank-1")
    assert server.get(f"/v1/narratives/{narrative['id']}") == narrative


def test_sigterm_stops_it_cleanly_even_with_a_stream_open(server):
    with server.http.stream("GET", "/v1/readers/bo/stream"):
        server.process.terminate()
        assert server.process.wait(120) == 0
