import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from newsweave.config.settings import Settings
from newsweave.registry.deployment import Deployment
from newsweave.registry.serving import Served
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.releases import KEPT_VERSIONS, Impossible, Releases
from tests.trainer.test_training import promote, rank


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path)


@pytest.fixture
def releases(settings, database):
    return Releases(settings, database, "toy")


def release(releases, database, value):
    version = releases.add(Candidate({"value": np.array([value])}, {}, True))
    with database.transaction() as tx:
        releases.promote(tx, version)


def served(settings, database):
    model = Served(settings, database, "toy", lambda tensors: tensors["value"][0], "built-in")

    def get():
        with database.transaction() as tx:
            return model.get(tx)[1]

    return get


def test_rollbacks_walk_back_through_what_was_live(settings, database, releases):
    get, seen = served(settings, database), []
    for value in (10, 20):
        release(releases, database, value)
    for _ in range(2):
        seen.append(get())
        with database.transaction() as tx:
            releases.roll_back(tx)
    assert [*seen, get()] == [20, 10, "built-in"]


def test_a_rollback_frees_the_version_that_it_replaces(settings, database, releases):
    model = Served(settings, database, "toy", lambda tensors: tensors["value"].copy(), "built-in")
    release(releases, database, 10)
    with database.transaction() as tx:
        loaded = weakref.ref(model.get(tx)[1])
        assert loaded() is not None
        releases.roll_back(tx)
        assert (model.get(tx), loaded()) == ((0, "built-in"), None)


@pytest.mark.parametrize("name", ["ranker", "relations", "generator", "headlines"])
def test_every_trained_model_can_be_rolled_back(system, name):
    database = system.context.database
    release(Releases(system.context.settings, database, name), database, 10)
    assert system.http.post(f"/v1/models/{name}/rollback").json()["live"] == 0


def test_a_damaged_file_leaves_the_version_before_in_service(settings, database, releases):
    get = served(settings, database)
    release(releases, database, 10)
    assert get() == 10
    release(releases, database, 20)
    file = settings.data_dir / "models/toy/2.safetensors"
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    assert get() == 10


def test_a_named_store_holds_the_files(tmp_path, database):
    settings = Settings(model_store=str(tmp_path / "my store"))
    release(Releases(settings, database, "toy"), database, 10)
    assert (tmp_path / "my store/toy/1.safetensors").exists()
    assert served(settings, database)() == 10


def test_a_model_never_serves_on_another_encoders_vectors(settings, database, releases):
    release(releases, database, 10)
    other = settings.model_copy(update={"encoder_model": "other"})
    assert served(other, database)() == "built-in"
    with pytest.raises(Impossible), database.transaction() as tx:
        Releases(other, database, "toy").promote(tx, 1)


def test_pruning_bounds_the_store_and_spares_the_live_version(settings, database, releases):
    release(releases, database, 10)
    for _ in range(KEPT_VERSIONS + 3):
        releases.add(Candidate({"value": np.zeros(1)}, {}, False))
    releases.prune()
    assert len(list((settings.data_dir / "models/toy").iterdir())) == KEPT_VERSIONS + 1
    assert served(settings, database)() == 10


def test_a_split_has_its_size_and_only_grows():
    def tried(percent):
        return {
            reader for reader in map(str, range(2_000)) if Deployment(1, 2, percent).version_for(reader) == 2
        }

    assert tried(0) == set()
    assert tried(10) < tried(30)
    assert len(tried(30)) == pytest.approx(600, abs=60)


def test_each_model_is_credited_with_its_own_readers_clicks(sample, add_version):
    trial = {"version": add_version(sample), "percent": 50}
    assert sample.http.put("/v1/models/ranker/challenger", json=trial).json()["challenger"] == trial
    sample.settle()  # While one thread loads the challenger, others are served by the live model.
    versions = []
    for reader in map(str, range(12)):
        feed = sample.get(f"/v1/readers/{reader}/feed", limit=4)
        ids = [card["article"]["id"] for card in feed["items"]]
        event = {"reader_id": reader, "request_id": feed["request_id"]}
        events = [event | {"id": "a", "type": "impression", "article_ids": ids}]
        if feed["model_version"] == 1:
            events.append(event | {"id": "b", "type": "click", "article_id": ids[0]})
        sample.post("/v1/events", events + events)
        versions.append(feed["model_version"])
        assert rank(sample, reader)["model_version"] == versions[-1]
    outcomes = sample.get("/v1/models/ranker/outcomes")["items"]
    assert [(each["version"], each["impressions"], each["click_rate"]) for each in outcomes] == [
        (0, 4 * versions.count(0), 0),
        (1, 4 * versions.count(1), 0.25),
    ]
    sample.http.delete("/v1/models/ranker/challenger")
    assert {rank(sample, str(reader))["model_version"] for reader in range(12)} == {0}


def test_no_request_fails_while_models_are_swapped(sample, add_version):
    done = threading.Event()

    def ask():
        seen = []
        while not done.is_set():
            seen.append(sample.get("/v1/readers/ada/feed")["model_version"])
        return seen

    with ThreadPoolExecutor(2) as pool:
        askers = [pool.submit(ask) for _ in range(2)]
        statuses = [promote(sample, add_version(sample)).status_code for _ in range(4)]
        done.set()
    assert statuses == [200] * 4
    assert all(asker.result() for asker in askers)
    assert rank(sample)["model_version"] == 4
    assert promote(sample, 99).status_code == 409


def test_a_cluster_shares_weights_through_its_database(settings, postgresql_database):
    release(Releases(settings, postgresql_database, "toy"), postgresql_database, 10)
    assert not (settings.data_dir / "models").exists()
    assert served(settings, postgresql_database)() == 10
