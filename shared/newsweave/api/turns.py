"""Makes one caller's requests wait for each other, so that they do not make other callers wait."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from cachetools import LRUCache

COMPANY_SECONDS = 5
LONGEST_REST_SECONDS = 5
CALLERS_TRACKED = 100_000


@dataclass(frozen=True)
class Lane:
    """How many of one caller's requests of a kind run at once.

    After its `lease`, a request that goes on, such as a stream, no longer counts. While other callers are
    about, each request earns a pause `rest` times as long as it took, and the caller waits out all but
    `grace` seconds of those. A lane that is not `always` kept is kept only then.
    """

    width: int
    lease: float | None = None
    rest: float = 0
    grace: float = 0
    always: bool = True


class Turns:
    """For the event loop's thread only."""

    def __init__(self) -> None:
        self._places: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._rested_at: LRUCache[Hashable, float] = LRUCache(CALLERS_TRACKED)
        # The two callers who came last, the latest last, and when.
        self._seen: dict[Hashable, float] = {}

    def has_company(self, caller: Hashable) -> bool:
        since = time.monotonic() - COMPANY_SECONDS
        return any(other != caller and at > since for other, at in self._seen.items())

    @asynccontextmanager
    async def turn(self, caller: Hashable, lane: Lane) -> AsyncIterator[None]:
        self._seen.pop(caller, None)
        self._seen = dict([*self._seen.items(), (caller, time.monotonic())][-2:])
        if not (lane.always or self.has_company(caller)):
            yield
            return
        places = self._places.setdefault((caller, lane), asyncio.Semaphore(lane.width))
        await places.acquire()
        loop, start, held = asyncio.get_running_loop(), time.monotonic(), [places]

        def leave() -> None:
            if held:
                held.pop().release()

        lease = loop.call_later(lane.lease, leave) if lane.lease else None
        try:
            yield
        finally:
            if lease:
                lease.cancel()
            if held and (pause := self._pause(caller, lane, start)) > 0:
                loop.call_later(pause, leave)
            else:
                leave()

    def _pause(self, caller: Hashable, lane: Lane, start: float) -> float:
        if not (lane.rest and self.has_company(caller)):
            return 0
        now = time.monotonic()
        owed = max(self._rested_at.get((caller, lane), now) - now, 0) + (now - start) * lane.rest
        pause = min(owed - lane.grace, lane.lease or LONGEST_REST_SECONDS)
        self._rested_at[caller, lane] = now + pause + lane.grace
        return pause
