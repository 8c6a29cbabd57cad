"""How many jobs a worker may have in flight, and when it may start the next."""

from newsweave.config.durations import HOUR


class Throttle:
    """Additive increase and multiplicative decrease, so that it settles near what the server can take."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._paused_until = 0.0

    def allows(self, in_flight: int, now: float) -> bool:
        return in_flight < int(self._limit) and not self.is_paused(now)

    def is_paused(self, now: float) -> bool:
        return now < self._paused_until

    def succeeded(self) -> None:
        self._limit = min(self._limit + 1 / int(self._limit), self._most)

    def failed(self) -> None:
        self._limit = max(self._limit / 2, 1)

    def pause(self, now: float, seconds: float) -> None:
        self._paused_until = max(self._paused_until, now + min(seconds, HOUR))
