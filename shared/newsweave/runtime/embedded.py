"""Runs consumers in one process, a thread each. The outbox is the log, with one partition."""

import threading
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import accumulate
from time import monotonic
from typing import Any

from sqlalchemy import bindparam, func, select

from newsweave.runtime.backlog import Backlog
from newsweave.runtime.commit import START, Record, committed, process
from newsweave.runtime.loops import start_chore, start_loop
from newsweave.runtime.service import Chore, Consumer
from newsweave.storage.database import Database
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.runtime import outbox
from newsweave.storage.transaction import Emitted, Transaction

PARTITION = 0
TRIM_SECONDS = 5
# While requests are coming, a batch is this many times smaller.
BUSY_DIVISOR = 8

_UNREAD = outbox.c.topic == bindparam("topic"), outbox.c.position > bindparam("after")
_COUNT = Prepared(select(func.count()).where(*_UNREAD))
_NEXT = Prepared(
    select(*outbox.c["position", "key", "payload", "time", "only_for"])
    .where(*_UNREAD)
    .order_by(outbox.c.position)
    .limit(bindparam("count"))
)


class EmbeddedRunner:
    def __init__(
        self,
        database: Database,
        consumers: Sequence[Consumer[Any]],
        stopping: threading.Event,
        before_batch: Callable[[str], object] = lambda _consumer: None,
        is_busy: Callable[[], bool] = lambda: False,
    ) -> None:
        self._is_busy = is_busy
        self._before_batch = before_batch
        self._database = database
        self._consumers = consumers
        self.stopping = stopping
        self._threads: list[threading.Thread] = []
        with database.transaction() as tx:
            self._ends = {each.topic.name: tx.end_of(each.topic.name) for each in consumers}
            self._reached = {each.name: committed(tx, each.name, PARTITION) for each in consumers}
        self._topics = {each.name: each.topic.name for each in consumers}
        # The commits that each consumer has yet to handle, and how many callers wait for it.
        self._waiting: dict[str, deque[Emitted]] = {each.name: deque() for each in consumers}
        self._hurried = Counter[str]()
        # Its topic's end when a caller last asked after each. What follows is likely to be awaited too.
        self._asked_at: dict[str, int] = {}
        guard = threading.RLock()
        self._progress = threading.Condition(guard)
        # One for each consumer, so that a commit wakes only the threads that it concerns.
        self._work = {consumer.name: threading.Condition(guard) for consumer in consumers}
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
            for work in self._work.values():
                work.notify()
        for thread in self._threads:
            thread.join()

    def catch_up(self, consumer: str, timeout: float | None, key: str | None = None) -> bool:
        """Waits until the consumer has handled what is in the log now, or only the events with that key."""
        with self._progress:
            target = self._ends[self._topics[consumer]]
            if key is not None:
                target = max(
                    (each.end for each in self._waiting[consumer] if key in each.keys), default=START
                )
            is_level = self._wait([consumer], lambda: self._reached[consumer] >= target, timeout)
            self._asked_at[consumer] = self._ends[self._topics[consumer]]
            return is_level

    def settle(self, timeout: float) -> bool:
        """Waits until every consumer is idle."""
        with self._progress:
            return self._wait(list(self._topics), lambda: not any(map(self._behind, self._topics)), timeout)

    def drain(self) -> bool:
        """Waits until what is in the log now has had all its effects. False if the runner stops first."""
        # Each round takes every event at least one topic further.
        for _ in set(self._topics.values()):
            for name in self._topics:
                with self._progress:
                    end = self._ends[self._topics[name]]
                    while self._reached[name] < end:
                        if self.stopping.is_set():
                            return False
                        self._progress.wait(TRIM_SECONDS)
        return True

    def backlogs(self) -> dict[str, Backlog]:
        found = {}
        with self._database.transaction() as tx:
            for consumer in self._consumers:
                topic, after = consumer.topic.name, committed(tx, consumer.name, PARTITION)
                [(events,)] = tx.run(_COUNT, topic=topic, after=after)
                ages = [
                    tx.now - time for _, _, _, time, _ in tx.run(_NEXT, topic=topic, after=after, count=1)
                ]
                found[consumer.name] = Backlog(topic, events, max(ages, default=0))
        return found

    def trim(self, tx: Transaction) -> None:
        """Deletes the events that every consumer has handled, and those of topics that have none."""
        positions: dict[str, list[int]] = {}
        for consumer in self._consumers:
            positions.setdefault(consumer.topic.name, []).append(committed(tx, consumer.name, PARTITION))
        for topic, reached in positions.items():
            tx.execute(outbox.delete().where(outbox.c.topic == topic, outbox.c.position <= min(reached)))
        tx.execute(outbox.delete().where(outbox.c.topic.not_in(positions)))

    def _wait(self, consumers: Collection[str], is_done: Callable[[], bool], timeout: float | None) -> bool:
        if is_done():
            return True
        self._hurried.update(consumers)
        for name in consumers:
            self._work[name].notify()
        try:
            return self._progress.wait_for(is_done, timeout)
        finally:
            self._hurried.subtract(consumers)

    def _behind(self, consumer: str) -> int:
        """No less than the events that wait, since all topics share the positions."""
        return max(self._ends[self._topics[consumer]] - self._reached[consumer], 0)

    def _announce(self, emitted: Mapping[str, Emitted]) -> None:
        with self._progress:
            for consumer in self._consumers:
                if new := emitted.get(topic := consumer.topic.name):
                    waiting = self._waiting[consumer.name]
                    self._ends[topic] = max(self._ends[topic], new.end)
                    if new.end > self._reached[consumer.name]:
                        waiting.append(new)
                    if len(waiting) == 1 or not self._may_linger(consumer):
                        self._work[consumer.name].notify()

    def _may_linger(self, consumer: Consumer[Any]) -> bool:
        name, end = consumer.name, self._ends[consumer.topic.name]
        is_awaited = self._hurried[name] or end > self._asked_at.get(name, end)
        is_urgent = is_awaited or self._behind(name) >= consumer.batch_size
        return consumer.linger > 0 and not is_urgent and not self.stopping.is_set()

    def _step(self, consumer: Consumer[Any]) -> None:
        name, work = consumer.name, self._work[consumer.name]
        with self._progress:
            work.wait_for(lambda: self._behind(name) or self.stopping.is_set())
            work.wait_for(lambda: not self._may_linger(consumer), consumer.linger)
            self._asked_at.pop(name, None)
            end = self._ends[consumer.topic.name]
        self._before_batch(name)
        start = monotonic()
        divisor = BUSY_DIVISOR if self._is_busy() else 1
        with self._database.transaction() as tx:
            after = committed(tx, name, PARTITION)
            count = max(consumer.batch_size // divisor, 1)
            rows = tx.run(_NEXT, topic=consumer.topic.name, after=after, count=count)
        if consumer.batch_values:
            values = list(accumulate(payload.count(",") for _, _, payload, _, _ in rows))
            rows = rows[: max(bisect_right(values, consumer.batch_values // divisor), 1)]
        if rows:
            records = [
                Record(position, key, payload, time, only_for in (None, name))
                for position, key, payload, time, only_for in rows
            ]
            process(self._database, consumer, PARTITION, after, records)
        with self._progress:
            reached = self._reached[name] = rows[-1][0] if rows else end
            waiting = self._waiting[name]
            while waiting and waiting[0].end <= reached:
                waiting.popleft()
            self._progress.notify_all()
        if consumer.yields and divisor > 1 and len(rows) == count:
            self.stopping.wait(monotonic() - start)
