import math

from cachetools import LRUCache
from fastapi import HTTPException

CALLERS_TRACKED = 100_000


class RateLimit:
    """A token bucket for each caller that holds a minute's allowance. For the event loop's thread only."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._full_at: LRUCache[str, float] = LRUCache(CALLERS_TRACKED)

    def spend(self, caller: str, now: float) -> None:
        full_at = max(self._full_at.get(caller, now), now) + 60 / self._per_minute
        if (wait := full_at - now - 60) > 0:
            raise HTTPException(
                429, f"More than {self._per_minute} requests a minute", {"Retry-After": str(math.ceil(wait))}
            )
        self._full_at[caller] = full_at
