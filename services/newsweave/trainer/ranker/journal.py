"""Reads back what profiles and ranking have logged."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from sqlalchemy import select

from newsweave.scoring.listings import Record, log_of
from newsweave.scoring.log import History, Log
from newsweave.scoring.past import LONG_TERM_CLICKS
from newsweave.storage.entries import Entry, load_entries
from newsweave.storage.readers import erasure_times, load_trails
from newsweave.storage.tables.profiles import interactions
from newsweave.storage.tables.ranking import reader_log
from newsweave.storage.transaction import Transaction

MAX_RECORDS = 500_000
READERS_AT_ONCE = 2_000


def load_log(tx: Transaction) -> Log:
    """The latest records. An erased reader's are left out, even while their deletion is still queued."""
    records = sorted([*_interactions(tx), *_feeds(tx)], key=lambda each: -each.time)[:MAX_RECORDS]
    start = records[-1].time if records else 0
    erased_at: dict[str, float] = {}
    visits: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for readers in _pages({record.reader_id for record in records}):
        erased_at |= erasure_times(tx, readers)
        for reader_id, trail in load_trails(tx, readers).items():
            for article_id, time in reversed(trail.click_times().items()):
                if time < start:
                    visits[reader_id].append((sys.intern(article_id), time))
    return log_of(
        (each for each in records if each.time > erased_at.get(each.reader_id, float("-inf"))),
        {reader: History(*zip(*own[-LONG_TERM_CLICKS:], strict=True)) for reader, own in visits.items()},
    )


def load_articles_of(tx: Transaction, log: Log) -> dict[str, Entry]:
    histories = {listing.history for listing in log.listings if listing.history}
    ids = {
        each for part in (log.listings, log.clicks, histories) for item in part for each in item.article_ids
    }
    return load_entries(tx, sorted(ids))


def _interactions(tx: Transaction) -> Iterator[Record]:
    logged = select(*interactions.c[Record._fields]).where(interactions.c.reader_id.is_not(None))
    latest = logged.order_by(interactions.c.received_at.desc()).limit(MAX_RECORDS)
    for time, kind, reader_id, request_id, ids in tx.rows(latest):
        yield Record(time, kind, reader_id, request_id, tuple(map(sys.intern, ids.split("\t"))))


def _feeds(tx: Transaction) -> Iterator[Record]:
    for row in tx.rows(select(reader_log).order_by(reader_log.c.time.desc()).limit(MAX_RECORDS)):
        yield Record(row.time, "feed", row.reader_id, row.request_id, tuple(map(sys.intern, row.article_ids)))


def _pages(keys: Collection[str]) -> Iterator[list[str]]:
    remaining = iter(sorted(keys))
    while page := list(islice(remaining, READERS_AT_ONCE)):
        yield page
