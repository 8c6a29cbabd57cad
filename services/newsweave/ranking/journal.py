"""Writes down what each reader was served."""

from sqlalchemy import select

from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.events.readers import ReaderErased
from newsweave.events.selections import FeedServed
from newsweave.runtime.service import Batch
from newsweave.storage.readers import erasure_times
from newsweave.storage.tables.profiles import readers
from newsweave.storage.tables.ranking import mutes, reader_log
from newsweave.storage.transaction import Transaction


def log_feeds(tx: Transaction, batch: Batch[FeedServed]) -> None:
    tx.lock(reader_log.name)
    erased_at = erasure_times(tx, {feed.reader_id for feed in batch.events})
    rows = [
        {
            "reader_id": feed.reader_id,
            "request_id": feed.request_id,
            "time": feed.time,
            "article_ids": [card.article_id for card in feed.cards],
        }
        for feed in batch.events
        if feed.cards and feed.time > erased_at.get(feed.reader_id, float("-inf"))
    ]
    tx.insert_new(reader_log, rows, "request_id")


def erase_readers(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    tx.lock(reader_log.name)
    for each in batch.events:
        for table in (reader_log, mutes):
            tx.execute(table.delete().where(table.c.reader_id == each.reader_id, table.c.time <= each.time))


def expire(settings: Settings, tx: Transaction) -> None:
    days = min(settings.training_days, settings.reader_retention_days)
    tx.execute(reader_log.delete().where(reader_log.c.time < tx.now - days * DAY))
    # A reader's mutes last while they keep reading, and then as long as their history would.
    idle = ~select(readers.c.reader_id).where(readers.c.reader_id == mutes.c.reader_id).exists()
    idle &= ~select(reader_log.c.reader_id).where(reader_log.c.reader_id == mutes.c.reader_id).exists()
    tx.execute(mutes.delete().where(mutes.c.time < tx.now - settings.reader_seconds, idle))
