"""Measures what waits for each consumer: in the outbox, in a shipment, or in Kafka."""

import asyncio
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from sqlalchemy import func, select

from newsweave.runtime import unread
from newsweave.runtime.backlog import Backlog, by_topic
from newsweave.runtime.commit import START
from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.broker import Broker, start_async
from newsweave.runtime.metrics import KAFKA_UP
from newsweave.runtime.service import Consumer
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import backlogs, offsets, outbox

WAIT_SECONDS = 5
MAX_SIGHTINGS = 10_000
_UNRELAYED = select(outbox.c.topic, func.count(), func.min(outbox.c.time)).group_by(outbox.c.topic)


class Extent(NamedTuple):
    """The offsets that a partition holds."""

    topic_id: str
    offsets: range

    def following(self, stored: Any) -> int:
        """The first that has not been read, given a consumer's row of the offsets table if it has one."""
        is_of_this_topic = stored and stored.topic_id in ("", self.topic_id)
        return max((stored.position if is_of_this_topic else START) + 1, self.offsets.start)


# By a topic's name and a partition's number.
Extents = dict[tuple[str, int], Extent]


class LagMonitor:
    def __init__(self, database: Database, broker: Broker, consumers: Sequence[Consumer[Any]]) -> None:
        self._database = database
        self._broker = broker
        self._consumers = consumers
        self._lock = threading.Lock()
        self._connection: tuple[asyncio.AbstractEventLoop, AIOKafkaConsumer] | None = None
        self._extents: Extents = {}
        # When each end of a partition was first seen, from which an unread event's age follows.
        self._sightings: defaultdict[tuple[str, int], deque[tuple[int, float]]] = defaultdict(deque)

    def start(self, stopping: threading.Event) -> threading.Thread:
        async def stay_connected() -> None:
            async with self._broker.consumer() as client:
                self._connection = (asyncio.get_running_loop(), client)
                while self._connection and not stopping.is_set():
                    await asyncio.sleep(0.2)
                self._connection = None

        return start_async("Measuring lag", stay_connected, stopping)

    def connected(self) -> bool:
        return self._connection is not None

    def backlogs(self) -> dict[str, Backlog]:
        """While Kafka is down, counts with what it last held."""
        # Each place is read before the next that an event moves to, so none in motion is missed.
        with self._database.transaction() as tx:
            stored = {(row.consumer, row.partition): row for row in tx.rows(select(offsets))}
            unrelayed = {topic: (count, oldest) for topic, count, oldest in tx.rows(_UNRELAYED)}
            kept = {each.name: unread.totals(tx, each.name, each.topic.name) for each in self._consumers}
        extents = self._current_extents()
        found = {}
        for consumer in self._consumers:
            name = consumer.topic.name
            events, oldest = unrelayed.get(name, (0, tx.now))
            in_kafka = Counter[int]()
            for (topic, partition), held in extents.items():
                if topic == name:
                    reader, end = (consumer.name, partition), held.offsets.stop
                    following = held.following(stored.get(reader))
                    in_kafka[partition] = max(end - following, 0)
                    oldest = min(oldest, self._waiting_since(reader, following, end, tx.now))
            # What was sent is in both places, unless Kafka has lost it.
            sent = Counter({row.partition: row.events for row in kept[consumer.name] if row.sent})
            unsent = sum(row.events for row in kept[consumer.name] if not row.sent)
            events += unsent + sum((in_kafka | sent).values())
            oldest = min([oldest, *(row.first / 1_000_000 for row in kept[consumer.name])])
            found[consumer.name] = Backlog(name, events, max(tx.now - oldest, 0))
        return found

    def publish(self) -> None:
        """Stores the backlogs for the replicas that refuse writes when overloaded."""
        rows = [{"topic": topic, "waiting": waiting} for topic, waiting in by_topic(self.backlogs()).items()]
        with self._database.transaction() as tx:
            tx.upsert(backlogs, rows)

    def _waiting_since(self, reader: tuple[str, int], following: int, end: int, now: float) -> float:
        with self._lock:
            sightings = self._sightings[reader]
            while sightings and (sightings[0][0] <= following or end <= following):
                sightings.popleft()
            if end > (sightings[-1][0] if sightings else following) and len(sightings) < MAX_SIGHTINGS:
                sightings.append((end, now))
            return sightings[0][1] if sightings else now

    def _current_extents(self) -> Extents:
        if connection := self._connection:
            loop, client = connection
            try:
                self._extents = asyncio.run_coroutine_threadsafe(self._ask(client), loop).result(WAIT_SECONDS)
            except (protocol.KafkaUnavailable, KafkaError, OSError, RuntimeError, CancelledError):
                self._connection = None
        KAFKA_UP.labels("relay").set(self.connected())
        return self._extents

    async def _ask(self, client: AIOKafkaConsumer) -> Extents:
        names = {self._broker.named(each.topic.name): each.topic.name for each in self._consumers}
        topics = (await protocol.metadata(client, names)).topics
        partitions = [
            TopicPartition(name, each) for name, topic in topics.items() for each in topic.partitions
        ]
        firsts, ends = await client.beginning_offsets(partitions), await client.end_offsets(partitions)
        return {
            (names[each.topic], each.partition): Extent(
                topics[each.topic].id, range(firsts[each], ends[each])
            )
            for each in partitions
        }
