"""Runs consumers in one process, a thread each. The outbox is the log, with one partition."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import func, select

from newsweave.runtime.backlog import Backlog
from newsweave.runtime.commit import Record, committed, process
from newsweave.runtime.loops import start_chore, start_loop
from newsweave.runtime.service import Chore, Consumer
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import outbox
from newsweave.storage.transaction import Transaction

PARTITION = 0
TRIM_SECONDS = 5


class EmbeddedRunner:
    def __init__(
        self, database: Database, consumers: Sequence[Consumer[Any]], stopping: threading.Event
    ) -> None:
        self._database = database
        self._consumers = consumers
        self.stopping = stopping
        self._threads: list[threading.Thread] = []
        # Commits that wrote to each consumer's topic, and how many of them it has read to the end.
        self._progress = threading.Condition()
        self._announced = {consumer.name: 1 for consumer in consumers}
        self._finished = {consumer.name: 0 for consumer in consumers}
        database.on_emit.append(self._announce)

    def start(self) -> None:
        self._threads = [
            start_loop(consumer.name, partial(self._step, consumer), self.stopping)
            for consumer in self._consumers
        ]
        self._threads.append(start_chore(Chore(TRIM_SECONDS, self.trim), self._database, self.stopping))

    def stop(self) -> None:
        """Lets the batches in hand commit."""
        self.stopping.set()
        with self._progress:
            self._progress.notify_all()
        for thread in self._threads:
            thread.join()

    def catch_up(self, consumer: str, timeout: float | None) -> bool:
        """Waits until the consumer has handled what is in the log now."""
        with self._progress:
            target = self._announced[consumer]
            return self._progress.wait_for(lambda: self._finished[consumer] >= target, timeout)

    def settle(self, timeout: float) -> bool:
        """Waits until every consumer is idle."""
        with self._progress:
            return self._progress.wait_for(lambda: self._finished == self._announced, timeout)

    def backlogs(self) -> dict[str, Backlog]:
        found = {}
        with self._database.transaction() as tx:
            for consumer in self._consumers:
                waiting = select(func.count(), func.min(outbox.c.time)).where(
                    outbox.c.topic == consumer.topic.name,
                    outbox.c.position > committed(tx, consumer.name, PARTITION),
                )
                [(events, oldest)] = tx.rows(waiting)
                found[consumer.name] = Backlog(consumer.topic.name, events, tx.now - (oldest or tx.now))
        return found

    def trim(self, tx: Transaction) -> None:
        """Deletes the events that every consumer has handled, and those of topics that have none."""
        positions: dict[str, list[int]] = {}
        for consumer in self._consumers:
            positions.setdefault(consumer.topic.name, []).append(committed(tx, consumer.name, PARTITION))
        for topic, reached in positions.items():
            tx.execute(outbox.delete().where(outbox.c.topic == topic, outbox.c.position <= min(reached)))
        tx.execute(outbox.delete().where(outbox.c.topic.not_in(positions)))

    def _announce(self, topics: set[str]) -> None:
        with self._progress:
            for consumer in self._consumers:
                self._announced[consumer.name] += consumer.topic.name in topics
            self._progress.notify_all()

    def _step(self, consumer: Consumer[Any]) -> None:
        name = consumer.name
        with self._progress:
            self._progress.wait_for(
                lambda: self._finished[name] < self._announced[name] or self.stopping.is_set()
            )
            announced = self._announced[name]
        with self._database.transaction() as tx:
            after = committed(tx, name, PARTITION)
            rows = tx.rows(
                select(outbox.c.position, outbox.c.key, outbox.c.payload, outbox.c.time, outbox.c.only_for)
                .where(outbox.c.topic == consumer.topic.name, outbox.c.position > after)
                .order_by(outbox.c.position)
                .limit(consumer.batch_size)
            )
        if rows:
            records = [
                Record(position, key, payload, time, only_for in (None, name))
                for position, key, payload, time, only_for in rows
            ]
            process(self._database, consumer, PARTITION, after, records)
        if len(rows) < consumer.batch_size:
            with self._progress:
                self._finished[name] = announced
                self._progress.notify_all()
