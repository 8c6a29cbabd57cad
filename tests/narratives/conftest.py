import pytest

from newsweave.events.stories import NARRATIVES
from newsweave.storage.transaction import Transaction


@pytest.fixture
def events(system, monkeypatch):
    """Gives the narrative events since it was last called."""
    emitted, emit = [], Transaction.emit

    def listen(tx, topic, batch):
        batch = list(batch)
        emitted.extend(batch if topic is NARRATIVES else [])
        emit(tx, topic, batch)

    def since():
        system.settle()
        return [emitted.pop(0) for _ in range(len(emitted))]

    monkeypatch.setattr(Transaction, "emit", listen)
    return since
