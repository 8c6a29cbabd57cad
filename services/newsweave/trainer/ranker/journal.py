"""Reads back what ranking has logged."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from sqlalchemy import select

from newsweave.scoring.listings import Record, log_of
from newsweave.scoring.log import History, Log
from newsweave.scoring.past import LONG_TERM_CLICKS
from newsweave.storage.entries import Entry, load_entries
from newsweave.storage.readers import erasure_times
from newsweave.storage.tables.profiles import history
from newsweave.storage.tables.ranking import reader_log
from newsweave.storage.transaction import Transaction

MAX_RECORDS = 500_000
KEYS_PER_QUERY = 2_000


def load_log(tx: Transaction) -> Log:
    """The latest records. An erased reader's are left out, even while their deletion is still queued."""
    latest = select(*(reader_log.c[name] for name in Record._fields)).order_by(reader_log.c.time.desc())
    records = [
        Record(row.time, row.kind, row.reader_id, row.request_id, tuple(map(sys.intern, row.article_ids)))
        for row in tx.rows(latest.limit(MAX_RECORDS))
    ]
    start = records[-1].time if records else 0
    erased_at: dict[str, float] = {}
    visits: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for readers in _pages({record.reader_id for record in records}):
        erased_at |= erasure_times(tx, readers)
        earlier = select(history).where(history.c.reader_id.in_(readers), history.c.time < start)
        for row in tx.rows(earlier.order_by(history.c.time)):
            visits[row.reader_id].append((sys.intern(row.article_id), row.time))
    return log_of(
        (each for each in records if each.time > erased_at.get(each.reader_id, float("-inf"))),
        {reader: History(*zip(*own[-LONG_TERM_CLICKS:], strict=True)) for reader, own in visits.items()},
    )


def load_articles_of(tx: Transaction, log: Log) -> dict[str, Entry]:
    histories = {listing.history for listing in log.listings if listing.history}
    ids = {
        each for part in (log.listings, log.clicks, histories) for item in part for each in item.article_ids
    }
    return {each: entry for page in _pages(ids) for each, entry in load_entries(tx, page).items()}


def _pages(keys: Collection[str]) -> Iterator[list[str]]:
    remaining = iter(sorted(keys))
    while page := list(islice(remaining, KEYS_PER_QUERY)):
        yield page
