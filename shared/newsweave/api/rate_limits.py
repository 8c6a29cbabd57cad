import math
import threading

from cachetools import LRUCache
from fastapi import HTTPException

CALLERS_TRACKED = 100_000


class RateLimit:
    """A token bucket for each caller that holds a minute's allowance."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._guard = threading.Lock()
        self._full_at: LRUCache[str, float] = LRUCache(CALLERS_TRACKED)

    def spend(self, caller: str, now: float) -> None:
        with self._guard:
            full_at = self._after(caller, 1, now)
            if (wait := full_at - now - 60) > 0:
                raise HTTPException(
                    429,
                    f"More than {self._per_minute} requests a minute",
                    {"Retry-After": str(math.ceil(wait))},
                )
            self._full_at[caller] = full_at

    def charge(self, caller: str, requests: float, now: float) -> None:
        """The bucket may go into debt."""
        with self._guard:
            self._full_at[caller] = self._after(caller, requests, now)

    def _after(self, caller: str, requests: float, now: float) -> float:
        return max(self._full_at.get(caller, now), now) + requests * 60 / self._per_minute
