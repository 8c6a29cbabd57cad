"""Trains in a process of its own, at a low priority. A thread would hold the GIL against requests."""

import multiprocessing
import os
import signal
import threading
import traceback
from multiprocessing.connection import Connection

from sqlalchemy import URL, create_engine

from newsweave.config.settings import Settings
from newsweave.models.apart import give_way
from newsweave.registry.weights import Tensors
from newsweave.runtime.service import Context
from newsweave.storage.database import Database
from newsweave.trainer.recipe import Candidate, all_recipes

POLL_SECONDS = 0.2


class TrainingFailed(Exception):
    pass


def train_apart(context: Context, name: str, live: Tensors | None) -> Candidate | None:
    """Blocks until the recipe has run. Raises `TrainingFailed`, as it does when the service stops."""
    spawner = multiprocessing.get_context("spawn")
    here, there = spawner.Pipe()
    database = context.database
    arguments = (there, name, context.settings, database.engine.url, database.clock(), live)
    process = spawner.Process(target=_train, args=arguments, name=f"training {name}", daemon=True)
    process.start()
    there.close()
    try:
        while not here.poll(POLL_SECONDS):
            if context.stopping.is_set():
                raise TrainingFailed("the service stopped")
        outcome: Candidate | TrainingFailed | None = here.recv()
    except (EOFError, ConnectionError):
        raise TrainingFailed("its process ended early, perhaps for lack of memory") from None
    finally:
        process.kill()
        process.join()
        here.close()
    if isinstance(outcome, TrainingFailed):
        raise outcome
    return outcome


def _train(
    parent: Connection, name: str, settings: Settings, url: URL, now: float, live: Tensors | None
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    give_way()
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    try:
        database = Database(create_engine(url, hide_parameters=True), lambda: now)
        parent.send(all_recipes()[name].train(settings, database, live))
    except Exception as error:
        traceback.print_exc()
        parent.send(TrainingFailed(f"{type(error).__name__}: {error}"))


def _end_with(parent: Connection) -> None:
    """The parent sends nothing, so the pipe stirs only when it dies."""
    parent.poll(None)
    os._exit(1)
