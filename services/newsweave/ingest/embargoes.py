"""Releases articles whose embargo has ended. Until then no other service can load them."""

from dataclasses import replace

from sqlalchemy import select

from newsweave.ingest.store import load_stored, save
from newsweave.ingest.versions import Stored
from newsweave.storage.tables.ingest import articles
from newsweave.storage.transaction import Transaction

RELEASE_SECONDS = 0.25
AT_ONCE = 500


def release_due(tx: Transaction) -> bool:
    """True if there may be more."""
    is_due = articles.c.release_at <= tx.now
    if not (ids := tx.column(select(articles.c.id).where(is_due).limit(AT_ONCE))):
        return False
    tx.lock(articles.name)
    due = load_stored(tx, articles.c.id.in_(ids), is_due)
    save(tx, list(map(_released, due.values())))
    return len(ids) == AT_ONCE


def _released(stored: Stored) -> Stored:
    """Retention counts from the release, or a long embargo would outlast its article."""
    return replace(stored, received_at=max(stored.received_at, stored.article.live_span[0]))
