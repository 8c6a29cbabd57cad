import numpy as np
import pytest

from newsweave.trainer import runs
from newsweave.trainer.ranker.journal import load_log
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.recipes.ranker import RECIPE
from newsweave.trainer.runs import Tally
from tests.ranking import test_feed
from tests.ranking.traffic import TITLES, longest_title, shortest_title, traffic
from tests.support.system import SAMPLE_ARTICLES


def run_trainer(system):
    system.embedded.tasks["trainer"].step()
    system.settle()
    return next(each for each in system.get("/v1/models")["items"] if each["name"] == "ranker")


def rank(system, reader="reader-1"):
    return system.http.post("/v1/rank", json={"reader_id": reader, "article_ids": list(TITLES)}).json()


def promote(system, version):
    return system.http.post("/v1/models/ranker/promote", json={"version": version})


def test_a_better_model_goes_live_a_worse_one_is_refused_and_a_rollback_undoes_it(start_system, clock):
    system = start_system(retrain_clicks=500)
    system.publish(*SAMPLE_ARTICLES)
    system.post("/v1/events", traffic(clock.now - 9_000, 900))
    built_in = rank(system)

    model = run_trainer(system)
    assert (model["live"], model["versions"][0]["status"]) == (1, "live"), model
    assert model["versions"][0]["scores"]["gain_low"] > 0
    trained = rank(system)
    assert (built_in["model_version"], trained["model_version"]) == (0, 1)
    assert trained["items"] != built_in["items"]
    assert system.get("/v1/readers/ada/feed")["model_version"] == 1
    assert len(run_trainer(system)["versions"]) == 1, "nothing new has happened"

    # The candidate learns from a spell of the opposite habit, and is judged after it has passed.
    start, clock.now = clock.now, clock.now + 25_000
    system.post("/v1/events", traffic(start, 1_700, shortest_title) + traffic(start + 17_000, 700))
    model = run_trainer(system)
    assert (model["live"], model["versions"][0]["status"]) == (1, "refused"), model
    assert model["versions"][0]["scores"]["gain"] < 0
    assert rank(system)["model_version"] == 1

    assert system.http.post("/v1/models/ranker/rollback").json()["live"] == 0
    assert rank(system)["model_version"] == 0
    assert system.http.post("/v1/models/ranker/rollback").status_code == 409


def test_a_requested_run_with_too_little_data_changes_nothing(sample):
    sample.click("ada", "sample-cup-1")
    assert sample.http.post("/v1/models/ranker/train").json()["last_run"]["outcome"] == "requested"
    model = run_trainer(sample)
    assert (model["live"], model["last_run"]["outcome"]) == (0, "skipped: too little data")


def test_a_run_whose_result_cannot_be_stored_fails_once(system, monkeypatch):
    unstorable = [Candidate({"weights": np.array([object()])}, {}, True)]
    monkeypatch.setattr(runs, "train_apart", lambda *_: unstorable.pop())
    system.http.post("/v1/models/ranker/train")
    failed = run_trainer(system)["last_run"]
    assert failed["outcome"].startswith("failed")
    assert run_trainer(system)["last_run"] == failed


def test_the_served_model_has_learned_the_habit(sample, add_version):
    sample.post("/v1/events", traffic(sample.clock.now - 1_000, 100))
    promote(sample, add_version(sample))
    shown = [shortest_title(TITLES), longest_title(TITLES)]
    reply = sample.http.post("/v1/rank", json={"reader_id": "new", "article_ids": [*shown, "unknown"]}).json()
    assert reply["items"][0]["article_id"] == shown[1]
    alone = sample.http.post("/v1/rank", json={"reader_id": "new", "article_ids": ["unknown"]})
    assert alone.json()["items"][0]["score"] is not None


@pytest.mark.parametrize(
    "check",
    [
        test_feed.test_the_feed_leans_to_what_was_clicked_and_leaves_it_out,
        test_feed.test_a_stated_interest_leads_the_feed,
        test_feed.test_a_new_article_is_shown_even_among_favourites,
    ],
)
def test_a_trained_model_keeps_the_feeds_promises(sample, add_version, check):
    sample.post("/v1/events", traffic(sample.clock.now - 1_000, 100))
    promote(sample, add_version(sample))
    check(sample)


def test_a_trained_model_keeps_an_archives_feed_full(system, add_version):
    promote(system, add_version(system))
    test_feed.test_an_archive_gives_a_full_feed_even_after_one_new_article(system)


def test_an_erased_reader_leaves_the_training_data_for_good(sample):
    events = traffic(sample.clock.now - 1_000, 20, readers=2)
    sample.post("/v1/events", events)
    sample.feed("reader-0")
    sample.http.delete("/v1/readers/reader-0")
    sample.post("/v1/events", [each | {"id": f"again-{number}"} for number, each in enumerate(events)])
    with sample.context.database.transaction() as tx:
        log = load_log(tx)
    assert {each.reader_id for each in (*log.listings, *log.clicks, *log.impressions)} == {"reader-1"}


def test_a_tally_counts_each_click_once_and_starts_again_after_a_run(system):
    def count(since):
        with system.context.database.transaction() as tx:
            return tally.count(tx, RECIPE, since)

    tally = Tally()
    system.click("ada", "a", "b")
    assert [count(0), count(0)] == [2, 2]
    run = system.clock()
    system.click("ada", "c")
    assert [count(0), count(run)] == [3, 1]
