import numpy as np
import pytest

from newsweave.config.errors import SetupError
from newsweave.embedding import switching
from newsweave.embedding.service import claim_encoder
from newsweave.storage.encoders import stored_encoder
from newsweave.storage.entries import load_entries
from newsweave.storage.readers import load_reader
from newsweave.storage.vectors import unit
from tests.ranking.traffic import TITLES
from tests.support.system import eventually


class Shorter:
    """Another encoder, told apart by its length. It can be made to fail part of the way."""

    name = "shorter"

    def __init__(self, encoder, texts_left=np.inf):
        self._encoder = encoder
        self.texts_left = texts_left
        self.encoded = []

    def encode(self, texts):
        if len(self.encoded) + len(texts) > self.texts_left:
            raise KeyboardInterrupt
        self.encoded += texts
        return unit(self._encoder.encode(texts)[:, :128])


def is_alone(database):
    """A closed session leaves the server's list a moment later."""
    with database.transaction() as tx:
        return not tx.value(switching._OTHER_SESSIONS)


def lengths(database):
    with database.transaction() as tx:
        entries, reader = load_entries(tx, TITLES).values(), load_reader(tx, "ada")
    vectors = [view for entry in entries for view in (entry.semantic, entry.theme)]
    assert len(entries) == len(TITLES)
    return {len(each) for each in (*vectors, *reader.interests["stated"].vectors)}


def test_a_switch_replaces_every_vector_or_none_and_resumes(sample, encoder, monkeypatch):
    monkeypatch.setattr(switching, "PAGE", 10)
    sample.http.put("/v1/readers/ada/interests", json={"interests": ["vaccines", "chess"]})
    sample.settle()
    database, shorter = sample.context.database, Shorter(encoder, texts_left=30)
    with pytest.raises(KeyboardInterrupt):
        switching.switch_encoder(database, shorter)
    assert lengths(database) == {384}

    shorter.texts_left = np.inf
    database.engine.dispose()
    switching.switch_encoder(database, shorter)
    assert lengths(database) == {128}
    assert len(shorter.encoded) == len(set(shorter.encoded))
    with pytest.raises(SetupError, match="embedded with shorter"), database.transaction() as tx:
        claim_encoder(tx, encoder.name)


def test_a_cluster_switches_only_once_its_services_have_stopped(postgresql_database, encoder):
    database = postgresql_database
    switching.switch_encoder(database, encoder)
    with database.engine.connect() as service, pytest.raises(SetupError, match="Stop them"):
        service.detach()
        switching.switch_encoder(database, Shorter(encoder))
    eventually(lambda: is_alone(database))
    switching.switch_encoder(database, Shorter(encoder))
    with database.transaction() as tx:
        assert stored_encoder(tx) == "shorter"
