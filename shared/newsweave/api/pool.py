import threading
from collections.abc import Callable


class Pool:
    """A thread for each call to another's server, so that a slow one holds up no other. Nothing queues."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._threads: list[threading.Thread] = []

    @property
    def free(self) -> int:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        return self._size - len(self._threads)

    def start(self, work: Callable[[], object]) -> None:
        # A daemon, since work that is cut off is leased in SQL and will be done again.
        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()
