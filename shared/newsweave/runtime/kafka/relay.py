"""Publishes the outbox to Kafka, at least once and without gaps."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from aiokafka import AIOKafkaProducer

from newsweave.events.topic import Topic
from newsweave.runtime.kafka import shipments
from newsweave.runtime.kafka.broker import REQUEST_SECONDS, Broker, start_async
from newsweave.runtime.kafka.messages import headers
from newsweave.runtime.kafka.shipments import Shipment
from newsweave.runtime.loops import STANDBY_SECONDS
from newsweave.storage.database import Database

IDLE_SECONDS = 0.03


class Relay:
    """Two at once are safe, but publish everything twice; `leads` keeps all but one on standby."""

    def __init__(
        self,
        database: Database,
        broker: Broker,
        topics: Collection[Topic[Any]],
        leads: Callable[[], bool] = lambda: True,
    ) -> None:
        self._database = database
        self._broker = broker
        self._topics = topics
        self._created: set[str] = set()
        self._leads = leads

    def start(self, stopping: threading.Event) -> threading.Thread:
        async def run() -> None:
            self._created.clear()
            async with self._broker.producer() as producer:
                while not stopping.is_set():
                    if not self._leads():
                        await asyncio.sleep(STANDBY_SECONDS)
                    elif not await self.step(producer):
                        await asyncio.sleep(IDLE_SECONDS)

        return start_async("The relay", run, stopping)

    async def step(self, producer: AIOKafkaProducer) -> bool:
        """False if nothing was waiting."""
        with self._database.transaction() as tx:
            topics = shipments.waiting_topics(tx)
        if new := topics - self._created:
            await self._broker.create_topics(self._topics, undeclared=new)
            self._created |= new
        if not topics:
            return False
        partitions = {each: len(await producer.partitions_for(self._broker.named(each))) for each in topics}
        with self._database.transaction() as tx:
            packed = shipments.pack(tx, partitions)
        await self.publish(producer, packed)
        with self._database.transaction() as tx:
            shipments.discard(tx, packed)
        return True

    async def publish(self, producer: AIOKafkaProducer, packed: Sequence[Shipment]) -> None:
        queues: defaultdict[tuple[str, int], list[Shipment]] = defaultdict(list)
        for shipment in packed:
            queues[shipment.topic, shipment.partition].append(shipment)
        await asyncio.gather(*(self._send_in_turn(producer, queue) for queue in queues.values()))

    async def _send_in_turn(self, producer: AIOKafkaProducer, queue: Sequence[Shipment]) -> None:
        """Were a batch to overtake one that failed, readers would take the earlier one for a copy."""
        for shipment in queue:
            batch = producer.create_batch()
            for sequence, (key, payload, only_for) in enumerate(shipment.parcels, shipment.sequence):
                added = batch.append(
                    key=key.encode(),
                    value=payload.encode(),
                    timestamp=None,
                    headers=headers(sequence, only_for),
                )
                assert added, "a shipment fits in one batch"
            topic = self._broker.named(shipment.topic)
            delivery = await producer.send_batch(batch, topic, partition=shipment.partition)
            await asyncio.wait_for(delivery, 2 * REQUEST_SECONDS)
