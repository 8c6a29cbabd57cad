"""Fetches subscribed feeds. A poll is leased in SQL, so any number of replicas may run this."""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Row, select

from newsweave.api.outbound import Answer, FetchFailed, fetch
from newsweave.api.pool import Pool
from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.ingest.formats import Reading, Unreadable, read_articles
from newsweave.ingest.identity import owner_of, site_of
from newsweave.ingest.intake import Delivery
from newsweave.ingest.parsing import PROCESSES, parse
from newsweave.ingest.replays import Origin
from newsweave.ingest.slices import store_articles
from newsweave.runtime.service import Context
from newsweave.schemas.fields import digest
from newsweave.schemas.intake import Receipt
from newsweave.storage.tables.ingest import subscriptions
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
FEEDS_AT_ONCE = 32
LEASE_SECONDS = 300
LONGEST_BACKOFF_SECONDS = 6 * 3600
LONGEST_RETRY_AFTER_SECONDS = DAY
PROBLEMS_KEPT = 20
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
# One owner's feeds leave parsers free for the others.
_parsing = defaultdict[str, threading.Semaphore](partial(threading.Semaphore, PROCESSES // 2))

Subscription = Row[*tuple[Any, ...]]


def fetch_feed(settings: Settings, url: str, headers: dict[str, str], *, trusted: bool) -> Answer:
    """A URL from the operator's own settings or command line is trusted with private addresses."""
    allow_private = trusted or settings.allow_private_urls
    return fetch(
        url,
        headers,
        allow_private=allow_private,
        seconds=settings.fetch_seconds,
        max_bytes=settings.max_feed_bytes,
    )


def feed_origin(url: str) -> Origin:
    return Origin(digest(url, size=8), site_of(url))


def read_feed(settings: Settings, answer: Answer) -> Reading:
    if not answer.response.is_success:
        raise FetchFailed(str(answer))
    read = partial(
        read_articles, max_items=settings.max_batch_items, charset=answer.response.charset_encoding
    )
    return parse(read, answer.body)


def poll_due(context: Context, pools: defaultdict[str, Pool]) -> None:
    """Each key's owner has a pool, so that one owner's slow feeds hold up no other's."""
    with context.database.transaction() as tx:
        feeds = lease_due(tx, FEEDS_AT_ONCE, {owner: pool.free for owner, pool in pools.items()})
    for feed in feeds:
        pools[owner_of(feed.id)].start(partial(poll, context, feed))


def lease_due(tx: Transaction, most: int, free: Mapping[str, int] = {}) -> Sequence[Subscription]:
    """Of each owner's feeds as many as it has `free`, or `most`."""
    due, ids, taken = subscriptions.c.due_at <= tx.now, [], Counter[str]()
    in_order = (
        select(subscriptions.c.id).where(due).order_by(subscriptions.c.failures, subscriptions.c.due_at)
    )
    for feed_id in tx.column(in_order):
        taken[owner := owner_of(feed_id)] += 1
        if taken[owner] <= free.get(owner, most):
            ids.append(feed_id)
    if not ids:
        return []
    take = (
        subscriptions.update().where(subscriptions.c.id.in_(ids), due).values(due_at=tx.now + LEASE_SECONDS)
    )
    return tx.rows(take.returning(subscriptions))


def poll(context: Context, feed: Subscription) -> None:
    """The feed's validators commit after its articles, so a 304 never hides articles that were lost."""
    settings, answer = context.settings, None
    this = subscriptions.update().where(subscriptions.c.id == feed.id)
    try:
        answer = fetch_feed(settings, feed.url, feed.validators, trusted=feed.origin == "settings")
        with _parsing[owner_of(feed.id)]:
            reading = None if answer.response.status_code == 304 else read_feed(settings, answer)
    except (FetchFailed, Unreadable) as error:
        log.warning("%s: %s", _name(feed), error)
        with context.database.transaction() as tx:
            backoff = min(
                settings.poll_seconds * 2 ** min(feed.failures, 30),
                max(LONGEST_BACKOFF_SECONDS, settings.poll_seconds),
            )
            asked = min(answer.retry_after(tx.now), LONGEST_RETRY_AFTER_SECONDS) if answer else 0
            tx.execute(
                this.values(
                    polled_at=tx.now,
                    failures=feed.failures + 1,
                    error=str(error),
                    due_at=tx.now + max(backoff, asked),
                )
            )
        return
    with context.database.transaction() as tx:
        if not tx.value(select(subscriptions.c.id).where(subscriptions.c.id == feed.id)):
            return
    receipt, news = Receipt(), {}
    if reading is not None:
        delivery = Delivery(reading.articles, feed.id, feed_origin(feed.url), reading.guids)
        receipt = reading.completing(store_articles(context, delivery))
        news = _remembered(answer, receipt)
    with context.database.transaction() as tx:
        due_at = tx.now + settings.poll_seconds
        tx.execute(
            this.values(polled_at=tx.now, succeeded_at=tx.now, failures=0, error=None, due_at=due_at, **news)
        )
    if receipt.accepted or receipt.updated or not feed.succeeded_at:
        log.info("%s: %s", _name(feed), receipt)


def _remembered(answer: Answer, receipt: Receipt) -> dict[str, object]:
    headers = answer.response.headers
    validators = {
        ask: headers[given]
        for given, ask in _CONDITIONS.items()
        if given in headers and headers[given].isascii()
    }
    kept = {"ids": [], "skipped": receipt.skipped[:PROBLEMS_KEPT], "errors": receipt.errors[:PROBLEMS_KEPT]}
    return {"validators": validators, "receipt": receipt.model_copy(update=kept).model_dump()}


def _name(feed: Subscription) -> str:
    """For the log. Any part of the address but its host may hold a key."""
    with suppress(ValueError):
        return f"{feed.id} at {urlsplit(feed.url).hostname}"
    return str(feed.id)
