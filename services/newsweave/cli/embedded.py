"""Every service in one process, on one data folder."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fastapi import APIRouter

from newsweave.api import operations
from newsweave.api.app import create_app
from newsweave.api.overload import admission
from newsweave.cli.purging import PURGE_SECONDS, Purger
from newsweave.cli.services import build_services, housekeeping, load_encoder
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.embedding.switching import switch_encoder
from newsweave.events.tombstones import TOMBSTONES, Tombstone
from newsweave.ingest.sources import Feed, File
from newsweave.ingest.startup import load_sources
from newsweave.runtime import jobs
from newsweave.runtime.backlog import by_topic
from newsweave.runtime.embedded import EmbeddedRunner
from newsweave.runtime.loops import start_chore, start_loop, start_task
from newsweave.runtime.service import Consumer, Context, Task
from newsweave.runtime.worker import build_worker
from newsweave.storage.catalog import Catalog
from newsweave.storage.data_folder import locked
from newsweave.storage.database import DATABASE_FILE, Clock, Database, sqlite_engine
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.schema import migrate
from newsweave.storage.tombstones import LOG_FILE, append_to_log, assign_store_id

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder

log = logging.getLogger(__name__)
CLICK_WAIT_SECONDS = 0.5


class EmbeddedSystem:
    def __init__(self, context: Context) -> None:
        context = replace(context, await_clicks=self._await_clicks)
        settings, database = context.settings, context.database
        services = build_services(context)
        self.context = context
        self.runner = EmbeddedRunner(
            database,
            [*(c for each in services.values() for c in each.consumers), _tombstone_writer(context)],
            context.stopping,
            self._await_lull,
            context.lull.is_recent,
        )
        kinds = [kind for each in services.values() for kind in each.jobs]
        self.worker = build_worker(settings, database, kinds)
        self.ready = threading.Event()
        self.tasks = {task.name: task for each in services.values() for task in each.tasks}
        self.purger = Purger(database, self.runner)
        self.tasks["purging"] = Task("purging", self.purger.step, PURGE_SECONDS)
        self._services = services.values()
        self._chores = [
            *housekeeping(settings),
            *(chore for each in services.values() for chore in each.chores),
        ]
        health = operations.Health(
            self.ready.is_set,
            self.runner.backlogs,
            lambda: self.worker.state if settings.llm_enabled else "off",
        )
        guards = {"ingest": [admission(settings, lambda: by_topic(self.runner.backlogs()))]}
        router = APIRouter()
        for name, service in services.items():
            router.include_router(service.routes, dependencies=guards.get(name))
        probes = operations.probes(self.ready.is_set, partial(operations.measure, database, health))
        self.app = create_app(settings, [router, probes, operations.routes(database, health)], database.clock)

    def start(self, sources: Sequence[File | Feed]) -> None:
        context = self.context
        for service in self._services:
            service.prepare()
        self.runner.start()
        for task in self.tasks.values():
            start_task(task, context.stopping)
        for chore in self._chores:
            start_chore(chore, context.database, context.stopping)
        if context.settings.llm_enabled:
            self.worker.start(context.stopping)
        start_loop("Importing", partial(self._import, sources), context.stopping)

    def stop(self) -> None:
        """Leaves everything in the database's own file, whatever threads are still at work."""
        self.runner.stop()
        self.purger.finish()

    def _await_clicks(self, reader_id: str) -> None:
        self.runner.catch_up("profiles", CLICK_WAIT_SECONDS, key=reader_id)

    def _await_lull(self, consumer: str) -> None:
        if consumer != "profiles":  # A feed may be waiting for it.
            self.context.lull.wait()

    def _import(self, sources: Sequence[File | Feed]) -> None:
        # An import goes no faster than embedding, so that a posted article never queues behind all of it.
        load_sources(self.context, sources, partial(self._catch_up, "themes", "embedding"))
        self._catch_up("themes", "embedding", "relations")
        self.ready.set()
        log.info("Ready.")
        self.context.stopping.wait()

    def _catch_up(self, *consumers: str) -> None:
        for consumer in consumers:
            self.runner.catch_up(consumer, None)


def _tombstone_writer(context: Context) -> Consumer[Tombstone]:
    """In a cluster, Kafka keeps the topic."""
    with context.database.transaction() as tx:
        name = LOG_FILE.format(assign_store_id(tx))
    file = (context.settings.tombstone_dir or context.settings.data_dir) / name
    try:
        append_to_log(file, [])  # An empty log tells a restore that there was nothing to apply.
    except OSError as error:
        raise SetupError(f"Cannot keep tombstones in {file.parent}: {error.strerror}") from None
    return Consumer(TOMBSTONES.name, TOMBSTONES, lambda _tx, batch: append_to_log(file, batch.events))


@contextmanager
def open_context(
    settings: Settings, encoder: "Encoder | None" = None, clock: Clock = time.time
) -> Iterator[Context]:
    """Locks and migrates the data folder. Raises `SetupError`."""
    folder = settings.data_dir
    with locked(folder), closing(Database(sqlite_engine(folder / DATABASE_FILE), clock)) as database:
        migrate(database.engine)
        if encoder is None:
            log.info("Loading %s", settings.encoder_model)
            encoder = load_encoder(settings)
        switch_encoder(database, encoder)
        with database.transaction() as tx:
            jobs.release_all(tx)
        index = OwnIndex(database)
        yield Context(settings, database, Catalog(database), index, index, encoder)
