"""Writes down what each reader was served, saw and clicked, and how each model fared."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import select

from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.events.readers import Interacted, ReaderErased, ReaderEvent
from newsweave.events.selections import FeedServed
from newsweave.registry.deployment import BUILT_IN, RANKER
from newsweave.runtime.service import Batch
from newsweave.schemas.fields import digest
from newsweave.storage.readers import erasure_times
from newsweave.storage.tables.profiles import history, seen_interactions
from newsweave.storage.tables.ranking import model_outcomes, mutes, reader_log
from newsweave.storage.tables.trainer import model_versions
from newsweave.storage.transaction import Transaction

OUTCOME_DAYS = 90
_REQUEST_ID = re.compile(r"v([0-9]{1,9})-[0-9a-f]{32}")


def new_request_id(version: int) -> str:
    """It names the model, so that a click is credited even if it overtakes the record of its feed."""
    return f"v{version}-{uuid4().hex}"


def log_interactions(tx: Transaction, batch: Batch[ReaderEvent]) -> None:
    rows = [
        _row(tx, each, each.interaction.type, each.interaction.id, each.interaction.request_id)
        | {"article_ids": each.interaction.articles}
        for each in batch.events
        if isinstance(each, Interacted)
    ]
    _count_outcomes(tx, _insert(tx, rows), batch.partition)
    # The `erasures` topic may run ahead of this one.
    _erase(tx, [each for each in batch.events if isinstance(each, ReaderErased)])


def log_feeds(tx: Transaction, batch: Batch[FeedServed]) -> None:
    tx.lock(reader_log.name)
    # No client's event id holds a line break.
    rows = [
        _row(tx, feed, "feed", f"\n{feed.request_id}", feed.request_id)
        | {"article_ids": [card.article_id for card in feed.cards]}
        for feed in batch.events
        if feed.cards
    ]
    _insert(tx, rows)


def erase_readers(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    tx.lock(reader_log.name)
    _erase(tx, batch.events)


def expire(settings: Settings, tx: Transaction) -> None:
    days = min(settings.training_days, settings.reader_retention_days)
    tx.execute(reader_log.delete().where(reader_log.c.received_at < tx.now - days * DAY))
    # A reader's mutes last while they keep reading, and then as long as their history would.
    idle = ~select(history.c.reader_id).where(history.c.reader_id == mutes.c.reader_id).exists()
    idle &= ~select(reader_log.c.reader_id).where(reader_log.c.reader_id == mutes.c.reader_id).exists()
    tx.execute(mutes.delete().where(mutes.c.time < tx.now - settings.reader_retention_days * DAY, idle))
    tx.execute(model_outcomes.delete().where(model_outcomes.c.hour < tx.now // 3600 - 24 * OUTCOME_DAYS))


def _erase(tx: Transaction, erasures: Sequence[ReaderErased]) -> None:
    for each in erasures:
        for table in (reader_log, mutes):
            tx.execute(table.delete().where(table.c.reader_id == each.reader_id, table.c.time <= each.time))


def _row(
    tx: Transaction, event: Interacted | FeedServed, kind: str, event_id: str | None, request_id: str | None
) -> dict[str, Any]:
    return {
        "reader_id": event.reader_id,
        "id": digest(event.reader_id, event_id),
        "time": event.time,
        "received_at": tx.now,
        "kind": kind,
        "request_id": request_id,
    }


def _insert(tx: Transaction, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns the rows that were new."""
    erased_at = erasure_times(tx, {row["reader_id"] for row in rows})
    kept = {row["id"]: row for row in reversed(rows) if row["time"] > erased_at.get(row["reader_id"], -1e18)}
    if returning := [key for key, row in kept.items() if row["reader_id"] in erased_at]:
        # An event with no time of its own gets a new one when it is sent again. Its mark is older.
        for key, marked_at in tx.rows(
            select(seen_interactions).where(seen_interactions.c.digest.in_(returning))
        ):
            if marked_at < kept[key]["time"]:
                del kept[key]
    if not kept:
        return []
    insert = tx.insert_into(reader_log).on_conflict_do_nothing().returning(reader_log.c.id)
    return [kept[each] for each in tx.column(insert, list(kept.values()))]


def _count_outcomes(tx: Transaction, rows: Sequence[dict[str, Any]], partition: int) -> None:
    counts: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for row in rows:
        if ours := _REQUEST_ID.fullmatch(row["request_id"] or ""):
            counts[int(ours[1]), int(row["time"] // 3600)][row["kind"]] += len(row["article_ids"])
    if not counts:
        return
    known = {BUILT_IN, *tx.column(select(model_versions.c.version).filter_by(name=RANKER))}
    outcomes = [
        {"version": version, "hour": hour, "partition": partition}
        | {"impressions": count["impression"], "clicks": count["click"]}
        for (version, hour), count in counts.items()
        if version in known
    ]
    tx.upsert(model_outcomes, outcomes, add=["impressions", "clicks"])
