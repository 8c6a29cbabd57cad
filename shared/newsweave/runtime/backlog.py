from typing import NamedTuple

from sqlalchemy import func, select

from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import backlogs, outbox


class Backlog(NamedTuple):
    """What waits for one consumer."""

    topic: str
    events: int
    oldest_seconds: float


def by_topic(measured: dict[str, Backlog]) -> dict[str, int]:
    """The events that wait for each topic's slowest consumer."""
    slowest_last = sorted(measured.values(), key=lambda backlog: backlog.events)
    return {backlog.topic: backlog.events for backlog in slowest_last}


def stored_backlogs(database: Database) -> dict[str, int]:
    """As the relay last measured them, or the outbox's own length, which grows if no relay runs."""
    with database.transaction() as tx:
        rows = [
            *tx.rows(select(backlogs)),
            *tx.rows(select(outbox.c.topic, func.count()).group_by(outbox.c.topic)),
        ]
    return {row[0]: row[1] for row in sorted(rows, key=lambda row: row[1])}
