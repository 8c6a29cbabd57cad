"""Background threads that outlive any outage."""

import logging
import threading
from collections.abc import Callable

from newsweave.config.errors import SetupError, Unavailable
from newsweave.runtime.metrics import RETRIES
from newsweave.runtime.service import Chore, Task
from newsweave.storage.database import Database

log = logging.getLogger(__name__)
FIRST_PAUSE_SECONDS = 0.5
STANDBY_SECONDS = 1


def start_loop(
    name: str, step: Callable[[], object], stopping: threading.Event, longest_pause: float = 5
) -> threading.Thread:
    """Calls `step` until stopped, with a growing pause after each failure."""

    def run() -> None:
        pause = FIRST_PAUSE_SECONDS
        while not stopping.is_set():
            try:
                step()
                pause = FIRST_PAUSE_SECONDS
            except Exception as error:
                if stopping.is_set():
                    return
                expected = isinstance(error, Unavailable | SetupError)
                log.warning("%s will try again in %.0f s. %s", name, pause, error, exc_info=not expected)
                RETRIES.inc()
                stopping.wait(pause)
                pause = min(2 * pause, longest_pause)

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
    def step() -> None:
        with database.transaction() as tx:
            chore.run(tx)

    return Task("Housekeeping", step, chore.seconds, single=True)


def start_chore(chore: Chore, database: Database, stopping: threading.Event) -> threading.Thread:
    return start_task(chore_task(chore, database), stopping)
