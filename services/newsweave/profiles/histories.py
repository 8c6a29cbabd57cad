"""Applies interactions to their readers' rows."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import select

from newsweave.config.durations import DAY
from newsweave.events.readers import Interacted
from newsweave.storage.inserts import Values
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.profiles import readers
from newsweave.storage.trails import MAX_VISITS, Trail
from newsweave.storage.transaction import Transaction

# No person is shown this many articles in a day. Further ones are counted, but not logged for training.
LOGGED_ARTICLES_A_DAY = 20_000

_PARTS = {"visits", "lists"}
_ROWS = Prepared(select(readers).where(among(readers.c.reader_id, "ids")))


@dataclass(slots=True)
class History:
    """One reader's row."""

    trail: Trail
    first_arrival: float
    day: int = 0
    logged: int = 0
    described_at: float = 0
    changed: set[str] = field(default_factory=set)
    unlogged: list[Interacted] = field(default_factory=list)

    def add(self, event: Interacted, now: float) -> list[str]:
        """Returns the articles that the reader has clicked for the first time."""
        if (today := int(now // DAY)) != self.day:
            self.day, self.logged = today, 0
        if self.logged < LOGGED_ARTICLES_A_DAY:
            self.logged += len(event.article_ids)
        else:
            self.unlogged.append(event)
        self.changed.add("lists" if event.type == "impression" else "visits")
        if event.type == "impression":
            self.trail.show(event.article_ids, event.time, now)
            return []
        trail = self.trail
        # Pushing an article out of a full history must not make the next click on it a first one.
        may_have_forgotten = (
            trail.visit_count() == MAX_VISITS and event.time < trail.oldest_visit().time + DAY
        )
        new = trail.click(event.article_ids, event.time, now)
        return [] if may_have_forgotten else new


def load_histories(tx: Transaction, reader_ids: Collection[str]) -> dict[str, History]:
    found = {row[0]: History(Trail(row[1], row[2]), *row[3:]) for row in tx.run(_ROWS, ids=reader_ids)}
    return {each: found.get(each) or History(Trail(), tx.now) for each in sorted(reader_ids)}


def save_histories(tx: Transaction, histories: dict[str, History]) -> None:
    """A part of a trail that has not changed is not sent again, since it may be long."""
    by_kept: defaultdict[tuple[str, ...], list[Values]] = defaultdict(list)
    for reader_id, each in histories.items():
        row = {
            "reader_id": reader_id,
            "visits": each.trail.visits if "visits" in each.changed else "",
            "lists": each.trail.lists if "lists" in each.changed else "",
            "first_arrival": each.first_arrival,
            "day": each.day,
            "logged": each.logged,
            "described_at": each.described_at,
        }
        by_kept[tuple(_PARTS - each.changed)].append(row)
    for kept, rows in by_kept.items():
        tx.upsert(readers, rows, keep=["first_arrival", *kept])
