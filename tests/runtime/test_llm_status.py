import pytest
from prometheus_client import REGISTRY

from newsweave.runtime import jobs, llm_status
from newsweave.runtime.jobs import Job, Kind


@pytest.mark.parametrize(
    ("states", "shown"),
    [
        ([], "loading"),
        (["ready", "ready"], "ready"),
        (["ready", "loading"], "loading"),
        (["ready", "unavailable: down", "loading"], "unavailable: down"),
    ],
)
def test_a_cluster_shows_the_worst_of_its_living_workers(database, clock, states, shown):
    llm_status.reporting(database, lambda: "unavailable: gone").step()
    clock.now += llm_status.STALE_SECONDS
    for state in states:
        llm_status.reporting(database, state.__str__).step()
    assert llm_status.cluster_state(database) == shown


def test_the_written_share_is_of_the_last_hour(database, clock):
    shares = []
    for cards, pause in [([], 0), ([False] * 3, 1800), ([True], 1900), ([True, False], 4000), ([], 0)]:
        with database.transaction() as tx:
            llm_status.count_shown(tx, cards)
            llm_status.expire(tx)
            shares.append(llm_status.written_share(tx))
        clock.now += pause
    assert shares == [None, 0, 1 / 4, 2 / 3, None]


def test_the_most_wanted_narratives_wait_counts_from_its_first_showing(database, clock):
    for subject in ("older", "wanted", "wanted"):
        with database.transaction() as tx:
            jobs.enqueue(tx, [Job(Kind.NARRATIVE, subject, demand=1), Job(Kind.THEMES, "any", demand=9)])
        clock.now += 100
    with database.transaction() as tx:
        assert round(jobs.most_wanted_wait(tx)) == 200


def test_shown_cards_reach_the_status_and_the_metrics(sample):
    assert sample.http.get("/v1/status").json()["written_share"] is None
    assert sample.feed("anna")
    sample.settle()
    sample.clock.now += 30
    status = sample.http.get("/v1/status").json()
    assert (status["written_share"], round(status["llm_wait_seconds"], -1)) == (0, 30)
    sample.http.get("/metrics")
    assert REGISTRY.get_sample_value("newsweave_written_share") == 0
    assert REGISTRY.get_sample_value("newsweave_llm_wait_seconds") >= 30
