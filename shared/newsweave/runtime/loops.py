"""Background threads that outlive any outage."""

import logging
import threading
import time
from collections.abc import Callable

from newsweave.config.errors import SetupError, Unavailable
from newsweave.runtime.metrics import RETRIES
from newsweave.runtime.service import Chore, Task
from newsweave.storage.database import Database

log = logging.getLogger(__name__)
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 5
STANDBY_SECONDS = 1
# Lets the writers that waited for a chore have their turn.
YIELD_SECONDS = 0.05


class Backoff:
    """Logs each failure of some work, and gives a pause that grows until it is reset."""

    def __init__(self, name: str, longest_pause: float = LONGEST_PAUSE_SECONDS) -> None:
        self._name = name
        self._longest_pause = longest_pause
        self._pause = FIRST_PAUSE_SECONDS

    def after(self, error: Exception) -> float:
        pause, self._pause = self._pause, min(2 * self._pause, self._longest_pause)
        unexpected = None if isinstance(error, Unavailable | SetupError) else error
        log.warning("%s will try again in %.1f s. %s", self._name, pause, error, exc_info=unexpected)
        RETRIES.inc()
        return pause

    def reset(self) -> None:
        self._pause = FIRST_PAUSE_SECONDS


def start_loop(
    name: str,
    step: Callable[[], object],
    stopping: threading.Event,
    longest_pause: float = LONGEST_PAUSE_SECONDS,
) -> threading.Thread:
    """Calls `step` until stopped, with a growing pause after each failure."""

    def run() -> None:
        backoff = Backoff(name, longest_pause)
        while not stopping.is_set():
            try:
                step()
                backoff.reset()
            except Exception as error:
                if not stopping.is_set():
                    stopping.wait(backoff.after(error))

    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    return thread


def start_task(
    task: Task, stopping: threading.Event, leads: Callable[[], bool] = lambda: True
) -> threading.Thread:
    """`leads` tells whether this replica is the one that runs `single` tasks."""

    def step() -> None:
        if task.single and not leads():
            stopping.wait(STANDBY_SECONDS)
        elif task.step() is not True:
            stopping.wait(task.seconds)

    return start_loop(task.name, step, stopping)


def chore_task(chore: Chore, database: Database) -> Task:
    def step() -> bool:
        with database.transaction() as tx:
            unfinished = chore.run(tx) is True
        if unfinished:
            time.sleep(YIELD_SECONDS)
        return unfinished

    return Task("Housekeeping", step, chore.seconds, single=True)


def start_chore(chore: Chore, database: Database, stopping: threading.Event) -> threading.Thread:
    return start_task(chore_task(chore, database), stopping)
