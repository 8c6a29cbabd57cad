"""Refuses new articles or interactions while too many earlier ones wait."""

from collections.abc import Callable, Mapping
from typing import Any

from cachetools import TTLCache
from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from newsweave.config.settings import Settings
from newsweave.events.articles import ARTICLES, EMBEDDED, THEMED
from newsweave.events.readers import INTERACTIONS
from newsweave.runtime.metrics import REFUSED_WRITES

MEASURE_SECONDS = 1
RETRY_SECONDS = 5
# Withdrawals and erasures are never refused.
_FED_TOPICS = {
    "/v1/articles": (ARTICLES.name, THEMED.name, EMBEDDED.name),
    "/v1/events": (INTERACTIONS.name,),
}


def admission(settings: Settings, backlogs: Callable[[], Mapping[str, int]]) -> Any:
    """A dependency for ingest's routes. `backlogs` counts what waits on each topic, and may block."""
    recent: TTLCache[str, Mapping[str, int]] = TTLCache(1, MEASURE_SECONDS)

    async def admit(request: Request) -> None:
        if request.method != "POST" or not (topics := _FED_TOPICS.get(request.scope["path"])):
            return
        if (waiting := recent.get("backlogs")) is None:
            waiting = recent["backlogs"] = await run_in_threadpool(backlogs)
        if sum(waiting.get(topic, 0) for topic in topics) >= settings.max_backlog_events:
            REFUSED_WRITES.inc()
            raise HTTPException(
                429,
                "Too many events are waiting (the max_backlog_events setting). Nothing was stored.",
                {"Retry-After": str(RETRY_SECONDS)},
            )

    return Depends(admit)
