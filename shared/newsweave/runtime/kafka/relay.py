"""Publishes the outbox to Kafka, at least once and without gaps. No topic waits for another."""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError

from newsweave.config.errors import SetupError, Unavailable
from newsweave.events.tombstones import TOMBSTONES
from newsweave.events.topic import InputTopic, Topic
from newsweave.runtime import unread
from newsweave.runtime.dead_letters import RELAY, set_aside
from newsweave.runtime.kafka import protocol, shipments
from newsweave.runtime.kafka.broker import REQUEST_SECONDS, Broker, start_async
from newsweave.runtime.kafka.messages import headers
from newsweave.runtime.kafka.replication import add_replicas
from newsweave.runtime.kafka.shipments import Shipment
from newsweave.runtime.kafka.tombstones import refill_tombstones
from newsweave.runtime.loops import STANDBY_SECONDS, Backoff, start_task
from newsweave.runtime.metrics import KAFKA_UP, REFUSED_TOPICS
from newsweave.runtime.service import Consumer, Task
from newsweave.storage.database import Database

log = logging.getLogger(__name__)
IDLE_SECONDS = 0.03
TRIM_SECONDS = 2
UPKEEP_SECONDS = 15


class Relay:
    """Two at once are safe, but publish everything twice; `leads` keeps all but one on standby."""

    def __init__(
        self,
        database: Database,
        broker: Broker,
        topics: Collection[Topic[Any]],
        consumers: Collection[Consumer[Any]],
        leads: Callable[[], bool] = lambda: True,
    ) -> None:
        self._database = database
        self._broker = broker
        self._topics = {topic.name: topic for topic in topics}
        self._readers: dict[str, set[str]] = {}
        for consumer in consumers:
            self._readers.setdefault(consumer.topic.name, set()).add(consumer.name)
        self._leads = leads
        self._created: set[str] = set()
        self._refused: set[str] = set()
        self._unobtainable: set[str] = set()

    def start(self, stopping: threading.Event) -> list[threading.Thread]:
        def every(seconds: float, name: str, work: Callable[[], object]) -> threading.Thread:
            return start_task(Task(name, work, seconds, single=True), stopping, self._leads)

        return [
            start_async("The relay", lambda: self._run(stopping), stopping),
            every(TRIM_SECONDS, "Trimming shipments", self.trim),
            every(UPKEEP_SECONDS, "Keeping topics", lambda: asyncio.run(self.keep_topics())),
        ]

    def trim(self) -> None:
        for topic, consumers in self._readers.items():
            with self._database.transaction() as tx:
                unread.trim(tx, topic, consumers, int(self._broker.settings.kafka_kept_megabytes * 2**20))

    async def keep_topics(self) -> None:
        """Creates a deleted topic again, and adds the replicas that are missing."""
        async with self._broker.admin() as admin:
            found = await protocol.metadata(admin, [self._broker.named(name) for name in self._topics])
            await add_replicas(admin, found, self._broker.settings.kafka_replicas)
        for name, topic in self._topics.items():
            self._unobtainable.discard(name)
            if self._broker.named(name) in found.errors:
                try:
                    await self._broker.create_topics([topic])
                except SetupError as error:
                    log.warning("%s", error)
                    self._unobtainable.add(name)
            self._report(name)
        if TOMBSTONES.name in self._topics.keys() - self._unobtainable:
            refill_tombstones(self._database, found.topic(self._broker.named(TOMBSTONES.name)).id)

    async def publish(self, producer: AIOKafkaProducer, packed: Sequence[Shipment]) -> None:
        queues: defaultdict[int, list[Shipment]] = defaultdict(list)
        for shipment in packed:
            queues[shipment.partition].append(shipment)

        async def send_in_turn(queue: Sequence[Shipment]) -> None:
            """Were a batch to overtake one that failed, readers would take the earlier one for a copy."""
            for shipment in queue:
                await self._send(producer, shipment)

        # Each queue ends before a failure is raised, so that none overlaps the next try.
        for failure in await asyncio.gather(*map(send_in_turn, queues.values()), return_exceptions=True):
            if failure:
                raise failure

    async def _run(self, stopping: threading.Event) -> None:
        busy: dict[str, asyncio.Task[None]] = {}
        async with self._broker.producer() as producer:
            while not stopping.is_set():
                if not self._leads():
                    await asyncio.sleep(STANDBY_SECONDS)
                    continue
                with self._database.transaction() as tx:
                    waiting = shipments.waiting_topics(tx)
                for topic in waiting - busy.keys():
                    busy[topic] = asyncio.create_task(self._forward(producer, topic))
                if not busy:
                    await asyncio.sleep(IDLE_SECONDS)
                    continue
                await asyncio.wait(busy.values(), timeout=IDLE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                for topic in [topic for topic, task in busy.items() if task.done()]:
                    busy.pop(topic).result()

    async def _forward(self, producer: AIOKafkaProducer, topic: str) -> None:
        """Takes one step, however long Kafka refuses it."""
        backoff = Backoff(f"Publishing to {topic}")
        try:
            while self._leads():
                try:
                    return await self.step(producer, topic)
                except (KafkaError, TimeoutError, SetupError, protocol.KafkaUnavailable) as error:
                    self._created.discard(topic)
                    self._refused.add(topic)
                    self._report(topic)
                    await asyncio.sleep(backoff.after(Unavailable(str(error) or repr(error))))
        finally:
            self._refused.discard(topic)
            self._report(topic)

    async def step(self, producer: AIOKafkaProducer, topic: str) -> None:
        """Sends the oldest events of one topic."""
        name = self._broker.named(topic)
        if topic not in self._created:
            await self._broker.create_topics([self._declared(topic)])
            self._created.add(topic)
        await producer.partitions_for(name)  # The client follows a topic from now on.
        partitions = len((await protocol.follow(producer, name)).partitions)
        # On an input topic, a message that is not addressed to its consumer is taken for a publisher's.
        is_input = isinstance(self._topics.get(topic), InputTopic)
        only_for = min(self._readers.get(topic, ()), default=None) if is_input else None
        with self._database.transaction() as tx:
            packed = shipments.pack(tx, topic, partitions, only_for)
        await self.publish(producer, [each for each in packed if each.partition < partitions])
        with self._database.transaction() as tx:
            shipments.mark_sent(tx, packed, keep=topic in self._readers)
            # The topic was created again, with fewer partitions. Consumers take these from the database.
            for shipment in packed:
                if shipment.partition >= partitions and topic not in self._readers:
                    tx.emit_encoded(topic, [(each.key, each.payload) for each in shipment.parcels])

    async def _send(self, producer: AIOKafkaProducer, shipment: Shipment) -> None:
        batch, topic = producer.create_batch(), self._declared(shipment.topic)
        typed = [("content-type", topic.content_type.encode())] if topic.content_type else []
        for sequence, (key, payload, only_for) in enumerate(shipment.parcels, shipment.sequence):
            added = batch.append(
                key=key.encode(),
                value=payload.encode(),
                timestamp=None,
                headers=headers(sequence, only_for) + typed,
            )
            assert added, "a shipment fits in one batch"
        name = self._broker.named(shipment.topic)
        try:
            async with asyncio.timeout(2 * REQUEST_SECONDS):
                await (await producer.send_batch(batch, name, partition=shipment.partition))
        except (MessageSizeTooLargeError, RecordListTooLargeError):
            if len(shipment.parcels) > 1:
                for half in shipment.halves():
                    await self._send(producer, half)
            elif shipment.topic not in self._readers:
                # A consumer would take it from the database, as it does any event that Kafka lacks.
                [(key, payload, _)] = shipment.parcels
                with self._database.transaction() as tx:
                    set_aside(tx, RELAY, shipment.topic, key, payload, ValueError("too large for Kafka"))

    def _declared(self, topic: str) -> Topic[Any]:
        """During an upgrade, a newer service may write to a topic that this release does not know."""
        return self._topics.get(topic) or InputTopic(topic)

    def _report(self, topic: str) -> None:
        faulty = self._refused | self._unobtainable
        REFUSED_TOPICS.labels(topic).set(topic in faulty)
        KAFKA_UP.labels("producer").set(not faulty)
