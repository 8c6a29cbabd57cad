"""While too many articles or interactions wait, refuses more from the senders whose items those are."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from cachetools import TTLCache
from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from newsweave.config.settings import Settings
from newsweave.events.articles import ARTICLES, EMBEDDED, THEMED
from newsweave.events.readers import INTERACTIONS
from newsweave.runtime.metrics import REFUSED_WRITES

MEASURE_SECONDS = 1
# What was accepted since may be missing from a cluster's measure of its backlog.
UNMEASURED_SECONDS = 10
RETRY_SECONDS = 5
# Withdrawals and erasures are never refused.
_FED_TOPICS = {
    "/v1/articles": (ARTICLES.name, THEMED.name, EMBEDDED.name),
    "/v1/events": (INTERACTIONS.name,),
}


class Senders:
    """Whose items wait. They are handled in order, so a backlog of N is the last N that were accepted."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._accepted: deque[tuple[float, Hashable, int]] = deque()
        self._counts = Counter[Hashable]()
        self._total = 0

    def add(self, sender: Hashable, count: int, now: float) -> None:
        with self._guard:
            self._accepted.append((now, sender, count))
            self._counts[sender] += count
            self._total += count

    def waiting(self, backlog: int, now: float) -> Counter[Hashable]:
        with self._guard:
            while self._accepted:
                accepted_at, sender, count = self._accepted[0]
                if self._total - count < backlog or accepted_at > now - UNMEASURED_SECONDS:
                    break
                self._accepted.popleft()
                self._counts[sender] -= count
                self._total -= count
            return self._counts.copy()


@dataclass(frozen=True)
class Backlog:
    """One kind's, as a request found it. A route finds it in the request's state."""

    senders: Senders
    waiting: Counter[Hashable]
    is_full: bool
    share: int

    def refuses(self, sender: Hashable) -> bool:
        return self.is_full and self.waiting[sender] >= self.share

    def check(self, sender: Hashable) -> None:
        if self.refuses(sender):
            REFUSED_WRITES.inc()
            raise HTTPException(
                429,
                "Too many of your events are waiting (the max_backlog_events setting). Nothing was stored.",
                {"Retry-After": str(RETRY_SECONDS)},
            )

    def add(self, sender: Hashable, count: int) -> None:
        self.senders.add(sender, count, time.monotonic())


def admission(settings: Settings, backlogs: Callable[[], Mapping[str, int]]) -> Any:
    """A dependency for ingest's routes. `backlogs` counts what waits on each topic, and may block."""
    recent: TTLCache[str, Mapping[str, int]] = TTLCache(1, MEASURE_SECONDS)
    senders = {path: Senders() for path in _FED_TOPICS}
    limit = settings.max_backlog_events
    # The readers' tokens together have one share.
    share = max(limit // (len({key.owner for key in settings.api_keys}) + 1), 1)

    async def admit(request: Request) -> None:
        if request.method != "POST" or not (topics := _FED_TOPICS.get(path := request.scope["path"])):
            return
        if (measured := recent.get("backlogs")) is None:
            measured = recent["backlogs"] = await run_in_threadpool(backlogs)
        total = sum(measured.get(topic, 0) for topic in topics)
        waiting = senders[path].waiting(total, time.monotonic())
        request.state.backlog = Backlog(senders[path], waiting, total >= limit, share)

    return Depends(admit)
