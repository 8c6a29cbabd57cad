"""Keeps the topic of tombstones whole, since a restore relies on it and no consumer would miss it."""

import logging

from newsweave.events.tombstones import TOMBSTONES
from newsweave.runtime.commit import Progress, progress
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import offsets
from newsweave.storage.tombstones import stored_tombstones

log = logging.getLogger(__name__)
# Stands for a consumer, in the row that holds the topic's id.
_KEEPER = "relay.tombstones"


def refill_tombstones(database: Database, topic_id: str) -> None:
    """Publishes them all again if the topic is not the one that they went to."""
    with database.transaction() as tx:
        if (known := progress(tx, _KEEPER, 0).topic_id) == topic_id:
            return
        if known:
            log.warning("The topic of tombstones is new, and is being filled from the database")
            tx.emit(TOMBSTONES, list(stored_tombstones(tx)))
        tx.upsert(offsets, [{"consumer": _KEEPER, "partition": 0, **Progress(topic_id=topic_id)._asdict()}])
