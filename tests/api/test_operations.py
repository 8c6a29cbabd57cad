import pytest

from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.runtime.backlog import stored_backlogs
from newsweave.runtime.dead_letters import set_aside
from newsweave.storage.tables.runtime import backlogs
from tests.support.system import eventually

ARTICLE = {"id": "a", "title": "Harbour reopens"}


def test_a_full_backlog_refuses_more_of_its_kind_but_never_a_withdrawal(start_system):
    system = start_system(max_backlog_events=2)
    system.embedded.runner.stop()
    assert (
        system.http.post("/v1/articles", json=[ARTICLE, {"id": "b", "title": "Ferry sails"}]).status_code
        == 202
    )
    eventually(lambda: system.http.post("/v1/articles", json=[ARTICLE]).status_code == 429)
    refused = system.http.post("/v1/articles", json=[{"id": "c", "title": "Bridge closes"}])
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert system.http.get("/v1/articles/c").status_code == 404
    assert system.http.delete("/v1/articles/a").status_code == 204
    click = {"type": "click", "reader_id": "ana", "article_id": "b"}
    assert system.http.post("/v1/events", json=[click]).status_code == 202
    assert 'newsweave_lag_events{consumer="themes"} 3.0' in system.http.get("/metrics").text


def test_a_cluster_without_a_relay_still_knows_its_backlog(any_database):
    with any_database.transaction() as tx:
        tx.upsert(backlogs, [{"topic": "articles", "waiting": 1}, {"topic": "themed", "waiting": 9}])
        tx.emit(ARTICLES, [ArticleChanged(article_id="a", revision=1)] * 3)
    assert stored_backlogs(any_database) == {"articles": 3, "themed": 9}


@pytest.mark.parametrize(
    ("chosen", "count"), [({}, 2), ({"ids": []}, 0), ({"ids": [1]}, 1), ({"consumer": "themes"}, 1)]
)
def test_only_the_chosen_dead_letters_are_redriven(system, chosen, count):
    with system.context.database.transaction() as tx:
        for consumer in ("themes", "embedding"):
            set_aside(tx, consumer, "articles", "a", '{"article_id": "a", "revision": 1}', ValueError())
    assert system.http.post("/v1/dead-letters/redrive", json=chosen).json() == {"redriven": count}
    system.settle()
    assert len(system.get("/v1/dead-letters")["items"]) == 2 - count
