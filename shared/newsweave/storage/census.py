"""How many articles and stories there are. Counting reads whole tables, so it is done sparingly."""

import time
from typing import NamedTuple

from sqlalchemy import func, select

from newsweave.storage.changes import Marks, furthest, read_marks
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

# While events wait, counting takes at most one part in so many of the time.
PAUSE_FACTOR = 100
_ARTICLES = select(func.count()).where(articles.c.status == "usable")
_STORIES = select(func.count(placements.c.story_id.distinct())).where(~placements.c.withdrawn)


class Counts(NamedTuple):
    articles: int = 0
    stories: int = 0
    marks: Marks | None = None
    rests_until: float = 0


class Census:
    def __init__(self) -> None:
        self._counts = Counts()

    def take(self, tx: Transaction, *, is_busy: bool) -> Counts:
        """Exact unless `is_busy`."""
        marks, counts, began = furthest({}, read_marks(tx)), self._counts, time.monotonic()
        if marks != counts.marks and not (is_busy and began < counts.rests_until):
            found = tx.value(_ARTICLES), tx.value(_STORIES)
            counts = self._counts = Counts(*found, marks, began + PAUSE_FACTOR * (time.monotonic() - began))
        return counts
