"""Lets background work in the serving process start between requests, and not in the middle of one."""

import sys
import threading
import time

# A few requests' time. Under a steady stream of them, the work goes on at this pace.
LONGEST_WAIT_SECONDS = 0.02
RECENT_SECONDS = 1
# A feed gives up the GIL dozens of times, and work that is under way keeps it for this long at each.
# At all other times so short an interval would cost a third of the rate at which events are taken in.
HURRIED_SWITCH_SECONDS = 0.00005


class Lull:
    """A request holds it, as a context manager, for as long as it runs."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._requests = 0
        self._entered_at = float("-inf")
        self._usual_switch = sys.getswitchinterval()

    def __enter__(self) -> None:
        with self._changed:
            if not self._requests:
                self._usual_switch = sys.getswitchinterval()
                sys.setswitchinterval(HURRIED_SWITCH_SECONDS)
            self._requests += 1
            self._entered_at = time.monotonic()

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._requests -= 1
            if not self._requests:
                sys.setswitchinterval(self._usual_switch)
                self._changed.notify_all()

    def is_recent(self) -> bool:
        """Whether requests are coming, so that work should be done in small pieces."""
        return time.monotonic() - self._entered_at < RECENT_SECONDS

    def wait(self, seconds: float = LONGEST_WAIT_SECONDS) -> bool:
        """False if no lull came."""
        with self._changed:
            return not self._requests or self._changed.wait(seconds)
