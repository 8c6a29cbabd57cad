import pytest
from fastapi.testclient import TestClient

from newsweave.cli.embedded import EmbeddedSystem, open_context
from newsweave.config.settings import Settings
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.recipes import ranker
from newsweave.trainer.releases import Releases
from tests.ranking.traffic import traffic
from tests.support.system import SAMPLE_ARTICLES, System

_trained = []


@pytest.fixture
def weights(tmp_path_factory, encoder, clock):
    """A ranker trained, once for all tests, on readers who care nothing for subjects."""
    if not _trained:
        with open_context(Settings(data_dir=tmp_path_factory.mktemp("trained")), encoder, clock) as context:
            embedded = EmbeddedSystem(context)
            embedded.runner.start()
            system = System(TestClient(embedded.app, "http://127.0.0.1"), embedded, clock)
            system.publish(*SAMPLE_ARTICLES)
            system.post("/v1/events", traffic(clock.now - 10_000, 900))
            embedded.runner.stop()
            _trained.append(ranker.train(context.settings, context.database, None).tensors)
    return _trained[0]


@pytest.fixture
def add_version(weights):
    def add(system):
        releases = Releases(system.context.settings, system.context.database, "ranker")
        return releases.add(Candidate(weights, {"auc": 90.0}, True))

    return add
