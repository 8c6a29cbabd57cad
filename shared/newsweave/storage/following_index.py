"""A replica's own copy of the vector index, for a cluster without a Qdrant server."""

import threading
from pathlib import Path

from sqlalchemy import select

from newsweave.storage.database import Database
from newsweave.storage.edge_index import EdgeIndex
from newsweave.storage.tables.relations import placements
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.vector_index import Period, View, copy_points, placed_ids
from newsweave.storage.vectors import Vectors

PRUNE_SECONDS = 600
_LATEST = select(sequences.c.value).where(sequences.c.name == placements.name)


class FollowingIndex(EdgeIndex):
    """Copies what other replicas have placed before each read."""

    def __init__(self, folder: Path, database: Database) -> None:
        super().__init__(folder)
        self._database = database
        self._following = threading.Lock()
        self._seen = -1
        self._pruned_at = database.clock()

    def nearest(self, view: View, vector: Vectors, limit: int, during: Period | None = None) -> list[str]:
        self.follow()
        return super().nearest(view, vector, limit, during)

    def article_ids(self) -> set[str]:
        self.follow()
        return super().article_ids()

    def count(self) -> int:
        self.follow()
        return super().count()

    def follow(self) -> None:
        with self._following:
            stale: set[str] = set()
            with self._database.transaction() as tx:
                if (latest := tx.value(_LATEST) or 0) != self._seen:
                    stale.update(
                        tx.column(select(placements.c.article_id).where(placements.c.change > self._seen))
                    )
                # A row that retention has deleted leaves no change to follow.
                if tx.now - self._pruned_at > PRUNE_SECONDS:
                    stale |= super().article_ids() - placed_ids(tx)
                    self._pruned_at = tx.now
            copy_points(self, self._database, stale)
            self._seen = latest
