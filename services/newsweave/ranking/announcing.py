"""Announces the feeds that were served. Gathering them for a moment saves a commit for each."""

import asyncio
from collections import Counter

from fastapi.concurrency import run_in_threadpool

from newsweave.config.errors import Unavailable
from newsweave.events.selections import SELECTIONS, FeedServed, ServedCard
from newsweave.ranking.ranker import Card, Page
from newsweave.registry.deployment import RANKER
from newsweave.runtime.metrics import SERVED_NARRATIVES, UNRECORDED_FEEDS
from newsweave.storage.database import Database

GATHER_SECONDS = 0.02


class Announcer:
    """For the event loop's thread only."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[str, str, Page]] = []
        self._emitting = asyncio.Lock()

    async def announce(self, reader_id: str, request_id: str, page: Page) -> None:
        self._waiting.append((reader_id, request_id, page))
        if len(self._waiting) == 1:
            # One at a time, or a slow database would take every thread from the feeds.
            async with self._emitting:
                try:
                    await asyncio.sleep(GATHER_SECONDS)
                finally:
                    gathered, self._waiting = self._waiting, []
                await run_in_threadpool(self._emit, gathered)

    def _emit(self, gathered: list[tuple[str, str, Page]]) -> None:
        events = [
            FeedServed(
                reader_id=reader_id,
                request_id=request_id,
                time=page.time,
                model=f"{RANKER}:{page.model_version}",
                cards=list(map(_served, page.cards)),
            )
            for reader_id, request_id, page in gathered
        ]
        for method, count in Counter(
            card.text.method for *_, page in gathered for card in page.cards
        ).items():
            SERVED_NARRATIVES.labels(method).inc(count)
        try:
            with self._database.transaction(synced=False) as tx:
                tx.emit(SELECTIONS, events)
        except Unavailable:  # The feeds have been sent, and an error now would only cut their connection.
            UNRECORDED_FEEDS.inc(len(events))


def _served(card: Card) -> ServedCard:
    return ServedCard(
        article_id=card.text.article_id,
        narrative_id=card.text.narrative_id,
        revision=card.text.revision,
        score=card.score,
        features=card.signals,
        cited=card.text.cited,
        is_written=card.text.method == "generated",
    )
