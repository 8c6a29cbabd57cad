"""Live click counts, followed from the counters table and decayed on reading."""

import threading
from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import select

from newsweave.storage.tables.profiles import counters
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.transaction import Transaction

HALF_LIFE_MINUTES = 120
WINDOW_MINUTES = 24 * 60

_CHANGES = select(sequences).where(sequences.c.name.startswith(f"{counters.name}:"))


class Popularity:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seen: dict[int, int] = {}
        self._rows: dict[int, dict[tuple[str, int], int]] = {}
        self._minute = 0
        self._decayed: dict[str, float] = {}

    def clicks(self, tx: Transaction) -> Mapping[str, float]:
        """Each article's clicks of the last day, a click's weight halving every two hours."""
        with self._lock:
            self._age(int(tx.now // 60))
            for name, change in tx.rows(_CHANGES):
                partition = int(name.partition(":")[2])
                if change != self._seen.get(partition):
                    self._follow(tx, partition)
                    self._seen[partition] = change
            return self._decayed

    def _follow(self, tx: Transaction, partition: int) -> None:
        changed = select(counters.c.article_id, counters.c.minute, counters.c.clicks).where(
            counters.c.partition == partition,
            counters.c.change > self._seen.get(partition, 0),
            counters.c.minute > self._minute - WINDOW_MINUTES,
            counters.c.clicks > 0,
        )
        # Requests may still be reading the old counts.
        decayed = defaultdict(float, self._decayed)
        for article_id, minute, clicks in tx.rows(changed):
            rows = self._rows.setdefault(minute, {})
            decayed[article_id] += (clicks - rows.get((article_id, partition), 0)) * self._weight(minute)
            rows[article_id, partition] = clicks
        self._decayed = decayed

    def _age(self, now: int) -> None:
        if now <= self._minute:
            return
        self._minute = now
        self._rows = {minute: rows for minute, rows in self._rows.items() if minute > now - WINDOW_MINUTES}
        self._decayed = defaultdict(float)
        for minute, rows in self._rows.items():
            weight = self._weight(minute)
            for (article_id, _), clicks in rows.items():
                self._decayed[article_id] += clicks * weight

    def _weight(self, minute: int) -> float:
        return float(0.5 ** ((self._minute - minute) / HALF_LIFE_MINUTES))
