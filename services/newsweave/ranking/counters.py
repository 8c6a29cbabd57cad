"""Keeps this replica's view of activity level with the counters table."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import bindparam, select

from newsweave.scoring.activity import Activity
from newsweave.storage.changes import Marks
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.profiles import counters
from newsweave.storage.transaction import Transaction

WINDOW_MINUTES = 3 * 24 * 60
# A row holds totals, so its last values are kept while it is likely to grow.
OPEN_MINUTES = 10
ARTICLES_PER_QUERY = 200
# On a quiet site every click counts at once. Past so many in five minutes, a moment's more change nothing.
BUSY_CLICKS = 200
BUSY_PAUSE_SECONDS = 0.1
_UNITS = np.array([1, 1, 1e-6])

_ROWS = select(*counters.c["article_id", "minute", "partition", "readers", "impressions", "chances"]).where(
    counters.c.minute > bindparam("start")
)
_IS_CHANGED = counters.c.partition == bindparam("partition"), counters.c.change > bindparam("seen")
_CHANGED_OPEN = Prepared(_ROWS.where(*_IS_CHANGED))
_CHANGED_LATE = Prepared(
    select(counters.c.article_id).where(
        *_IS_CHANGED, counters.c.minute > bindparam("start"), counters.c.minute <= bindparam("closed")
    )
)
_OF_ARTICLES = Prepared(_ROWS.where(among(counters.c.article_id, "ids")))


class Counters:
    def __init__(self) -> None:
        self._activity = Activity()
        self._lock = threading.Lock()
        self._seen: dict[int, int] = {}
        self._closed = 0
        self._rests_until = 0.0
        self._open: dict[tuple[str, int, int], Sequence[int]] = {}

    def activity(self, tx: Transaction, marks: Marks) -> Activity:
        if time.monotonic() < self._rests_until:
            return self._activity
        with self._lock:
            if (closed := int(tx.now // 60) - OPEN_MINUTES) > self._closed:
                self._closed = closed
                self._open = {key: counts for key, counts in self._open.items() if key[1] > closed}
            for name, change in marks.items():
                table, _, number = name.partition(":")
                if table == counters.name and change > self._seen.get(partition := int(number), 0):
                    self._follow(tx, partition)
                    self._seen[partition] = change
            if self._activity.site_clicks("5m", tx.now) > BUSY_CLICKS:
                self._rests_until = time.monotonic() + BUSY_PAUSE_SECONDS
        return self._activity

    def _follow(self, tx: Transaction, partition: int) -> None:
        """Reading a row twice does no harm, so rows may change while this runs."""
        window = {"start": self._closed - WINDOW_MINUTES}
        changed = {"partition": partition, "seen": self._seen.get(partition, 0)}
        late = list({each for (each,) in tx.run(_CHANGED_LATE, **changed, **window, closed=self._closed)})
        for start in range(0, len(late), ARTICLES_PER_QUERY):
            rows = tx.run(_OF_ARTICLES, **window, ids=late[start : start + ARTICLES_PER_QUERY])
            self._apply(self._activity.replace, rows, [row[3:] for row in rows])
        rows = tx.run(_CHANGED_OPEN, **changed, start=self._closed)
        before = [self._open.get(row[:3], (0, 0, 0)) for row in rows]
        self._apply(self._activity.add, rows, np.subtract([row[3:] for row in rows], before))

    def _apply(self, update: Callable[..., None], rows: Sequence[Any], amounts: Any) -> None:
        if rows:
            update([row[0] for row in rows], [row[1] for row in rows], amounts * _UNITS)
            self._open.update((row[:3], row[3:]) for row in rows if row[1] > self._closed)
