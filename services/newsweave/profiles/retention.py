from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.storage.tables.profiles import counters, history, interests, seen_interactions
from newsweave.storage.transaction import Transaction


def expire(settings: Settings, tx: Transaction) -> None:
    """Age counts from arrival, so imported past clicks are kept as long as live ones."""
    oldest = tx.now - settings.reader_retention_days * DAY
    for table in (seen_interactions, history, counters):
        tx.execute(table.delete().where(table.c.received_at < oldest))
    still_reading = history.select().where(history.c.reader_id == interests.c.reader_id).exists()
    tx.execute(interests.delete().where(interests.c.time < oldest, ~still_reading))
