"""Age counts from arrival, so imported past clicks are kept as long as live ones."""

from sqlalchemy import Table, select, tuple_

from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.profiles.journal import BLANK
from newsweave.storage.tables.profiles import counters, interactions, interests, model_outcomes, readers
from newsweave.storage.trails import Trail
from newsweave.storage.transaction import Transaction

# Other writers wait meanwhile.
AT_ONCE = 5_000
OUTCOME_DAYS = 90
_BLANKED = "interactions:blanked"


def expire(settings: Settings, tx: Transaction) -> bool:
    """True if there is more to do."""
    oldest = tx.now - settings.reader_seconds
    unfinished = [
        _trim_trails(tx, oldest),
        _delete_some(tx, interactions, oldest),
        _delete_some(tx, counters, oldest),
        _blank_log(tx, tx.now - settings.training_days * DAY),
    ]
    if any(unfinished):
        return True
    still_reading = readers.select().where(readers.c.reader_id == interests.c.reader_id).exists()
    tx.execute(interests.delete().where(interests.c.time < oldest, ~still_reading))
    tx.execute(model_outcomes.delete().where(model_outcomes.c.hour < tx.now // 3600 - 24 * OUTCOME_DAYS))
    return False


def _trim_trails(tx: Transaction, oldest: float) -> bool:
    tx.exclude_replicas(readers.name)
    due = select(readers.c.reader_id).where(readers.c.first_arrival < oldest).limit(AT_ONCE)
    rows = tx.rows(readers.delete().where(readers.c.reader_id.in_(due)).returning(readers))
    left = []
    for row in rows:
        trail = Trail(row.visits, row.lists)
        if (arrival := trail.forget(oldest)) is not None:
            left.append(
                row._asdict() | {"visits": trail.visits, "lists": trail.lists, "first_arrival": arrival}
            )
    tx.insert(readers, left)
    return len(rows) == AT_ONCE


def _delete_some(tx: Transaction, table: Table, oldest: float) -> bool:
    due = select(*table.primary_key).where(table.c.received_at < oldest).limit(AT_ONCE)
    return tx.execute(table.delete().where(tuple_(*table.primary_key).in_(due))) == AT_ONCE


def _blank_log(tx: Transaction, oldest: float) -> bool:
    """Past training, only the marks are of use. A stored second tells how far this has come."""
    arrival, start = interactions.c.received_at, tx.advance(_BLANKED, 0)
    last = tx.value(select(arrival).where(arrival >= start).order_by(arrival).offset(AT_ONCE).limit(1))
    end = max(int(min(oldest, (last or oldest) + 1)), start)
    tx.execute(interactions.update().where(arrival >= start, arrival < end).values(BLANK))
    tx.advance(_BLANKED, end - start)
    return end < int(oldest)
