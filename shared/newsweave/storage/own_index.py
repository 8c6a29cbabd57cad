"""This process's roster, kept level with the tables. Without a Qdrant server it is also the vector index."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from newsweave.storage.changes import (
    Marks,
    changed_articles,
    furthest,
    missed_deletions,
    placed_articles,
    read_marks,
)
from newsweave.storage.database import Database
from newsweave.storage.entries import load_entries
from newsweave.storage.roster import Roster
from newsweave.storage.transaction import Transaction
from newsweave.storage.vector_index import Point, Probe, placed_ids

IDS_PER_QUERY = 2_000
# So many more than asked for are compared exactly.
SPARE = 150


class OwnIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._roster = Roster()
        # Another thread may have taken the roster beyond a caller's marks.
        self.reached: Marks = {}

    @contextmanager
    def roster(self, tx: Transaction, marks: Marks) -> Iterator[Roster]:
        """No older than the marks, and the caller's alone until it leaves. The first call loads it."""
        with self._lock:
            self._follow(tx, marks)
            yield self._roster

    def watch_stories(self, watcher: Callable[[str], object]) -> None:
        """It is called, by whoever holds the roster, with each story that changes."""
        self._roster.watchers.append(watcher)

    def upsert(self, points: Sequence[Point]) -> None:
        """The placements bring them, once they commit."""

    def delete(self, article_ids: Sequence[str]) -> None:
        """As `upsert`."""

    def nearest(self, probes: Sequence[Probe], limit: int) -> list[list[str]]:
        found = []
        with self._database.transaction() as tx:
            marks = read_marks(tx)
            for vector, period in probes:
                with self.roster(tx, marks) as roster:
                    near = roster.near(vector, limit + SPARE, roster.during(period))
                    found.append([each.id for each in roster.members(roster.nearest(vector, limit, near))])
        return found

    def article_ids(self) -> set[str]:
        with self._database.transaction() as tx, self.roster(tx, read_marks(tx)) as roster:
            return set(roster.ids)

    def count(self) -> int:
        with self._database.transaction() as tx, self.roster(tx, read_marks(tx)) as roster:
            return roster.count

    def close(self) -> None:
        """It holds only memory."""

    def _follow(self, tx: Transaction, marks: Marks) -> None:
        roster = self._roster
        stale = list(placed_articles(tx, self.reached, marks))
        if roster.count:
            stale += roster.ids & changed_articles(tx, self.reached, marks)
        if roster.count and missed_deletions(self.reached, marks):
            stale += roster.ids - placed_ids(tx)
        for start in range(0, len(stale), IDS_PER_QUERY):
            ids = stale[start : start + IDS_PER_QUERY]
            entries = load_entries(tx, ids, passages=False)
            roster.remove(ids)
            roster.add([entry for entry in entries.values() if entry.story_id])
        self.reached = furthest(self.reached, marks)
