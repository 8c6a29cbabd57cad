"""Runs consumers on aiokafka, each as a consumer group with a thread of its own."""

import asyncio
import logging
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import KafkaError

from newsweave.config.errors import SetupError, Unavailable
from newsweave.runtime.commit import Fenced, Progress
from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.broker import CLOSE_SECONDS, Broker, start_async
from newsweave.runtime.kafka.messages import Message, apply
from newsweave.runtime.kafka.positions import SWEEP_SECONDS, awaited, check_topic, recover_misplaced, resume
from newsweave.runtime.loops import Backoff
from newsweave.runtime.service import Consumer
from newsweave.storage.database import Database

log = logging.getLogger(__name__)
POLL_MILLISECONDS = 250
# A handler that has been silent for this long is hung, and its partitions pass to another replica.
HUNG_SECONDS = 900
REBALANCE_SECONDS = 30
DRAIN_SECONDS = 20


class KafkaRunner:
    def __init__(
        self,
        database: Database,
        broker: Broker,
        consumers: Sequence[Consumer[Any]],
        stopping: threading.Event,
    ) -> None:
        self.database = database
        self.broker = broker
        self.stopping = stopping
        self._consumers = consumers
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        self._threads = [
            start_async(each.name, partial(self._run, each), self.stopping) for each in self._consumers
        ]

    def stop(self) -> None:
        """Lets the batches in hand commit, and leaves the groups."""
        self.stopping.set()
        deadline = time.monotonic() + DRAIN_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    async def consume(self, consumer: Consumer[Any]) -> None:
        """Returns once stopped, or to be started again."""
        async with self.broker.consumer(
            group_id=self.broker.named(consumer.name),
            session_timeout_ms=int(self.broker.settings.kafka_session_seconds * 1000),
            heartbeat_interval_ms=int(self.broker.settings.kafka_session_seconds * 100),
            max_poll_interval_ms=HUNG_SECONDS * 1000,
            rebalance_timeout_ms=REBALANCE_SECONDS * 1000,
        ) as client:
            topic = self.broker.named(consumer.topic.name)
            member = _Member(self.database, consumer, client, topic)
            client.subscribe([topic], listener=member)
            while not self.stopping.is_set():
                await member.poll(self.stopping)

    async def _run(self, consumer: Consumer[Any]) -> None:
        # Subscribing first would let the broker create the topic, with its own defaults.
        await self.broker.create_topics([consumer.topic])
        await self.consume(consumer)


class _Member(ConsumerRebalanceListener):  # type: ignore[misc]
    """Reads from the offsets in SQL. The group's own offsets follow them, for lag tools and autoscalers."""

    def __init__(
        self, database: Database, consumer: Consumer[Any], client: AIOKafkaConsumer, topic: str
    ) -> None:
        self._database = database
        self._consumer = consumer
        self._client = client
        self._topic = topic
        self._positions: dict[TopicPartition, Progress] = {}
        self._swept = time.monotonic()
        self._active: set[TopicPartition] = set()
        self._busy = asyncio.Lock()
        self._backoff = Backoff(consumer.name)

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        async with self._busy:
            self._positions.clear()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._positions.clear()
        log.info("%s has partitions %s", self._consumer.name, sorted(each.partition for each in assigned))

    async def poll(self, stopping: threading.Event) -> None:
        client = self._client
        try:
            await self._seek(client.assignment() - self._positions.keys())
            # While the group forms, a fetch waits for it, whatever its own timeout.
            async with asyncio.timeout(CLOSE_SECONDS):
                fetched = await client.getmany(
                    timeout_ms=POLL_MILLISECONDS, max_records=self._consumer.batch_size
                )
            for partition, records in fetched.items():
                await self._handle(partition, [Message.of(record) for record in records])
            for partition in self._positions.keys() - fetched.keys():
                await self._pass_gap(partition)
            self._active.update(fetched)
            if time.monotonic() - self._swept > SWEEP_SECONDS:
                await self._sweep()
            self._backoff.reset()
        except (Fenced, TimeoutError):
            self._positions.clear()
        except (Unavailable, SetupError, OSError, MemoryError) as error:
            # Heartbeats go on meanwhile, so the group stays as it is.
            self._positions.clear()
            client.pause(*client.assignment())
            await asyncio.to_thread(stopping.wait, self._backoff.after(error))
            client.resume(*client.paused())

    async def _seek(self, partitions: set[TopicPartition]) -> None:
        if not partitions:
            return
        for each in partitions:
            start = await resume(self._database, self._consumer, self._client, each)
            if each in self._client.assignment():
                self._client.seek(each, start.unread)
                self._positions[each] = start.after
        await self._report(partitions)

    async def _handle(self, partition: TopicPartition, messages: Sequence[Message]) -> None:
        async with self._busy:
            # Without a position, the partition has just arrived or left, and was not read from SQL's offset.
            if (after := self._positions.get(partition)) is not None:
                await check_topic(self._client, partition, after)
                self._positions[partition] = await asyncio.to_thread(
                    apply, self._database, self._consumer, partition.partition, after, messages
                )
                await self._report([partition])

    async def _pass_gap(self, partition: TopicPartition) -> None:
        if (after := self._positions.get(partition)) is not None and partition in self._client.assignment():
            last = await asyncio.wait_for(self._client.position(partition), CLOSE_SECONDS) - 1
            if last > after.position:
                await self._handle(partition, [Message.gap(last)])

    async def _sweep(self) -> None:
        """Drops the positions at which nothing may ever arrive, so that `resume` looks into them."""
        topic = await protocol.follow(self._client, self._topic)
        sent = await asyncio.to_thread(awaited, self._database, self._consumer)
        if sent.keys() - topic.partitions.keys():
            await asyncio.to_thread(recover_misplaced, self._database, self._consumer, topic.partitions)
        for each, after in list(self._positions.items()):
            if after.topic_id != topic.id or (each.partition in sent and self._is_idle(each, after)):
                del self._positions[each]
        self._swept, self._active = time.monotonic(), set()

    def _is_idle(self, partition: TopicPartition, after: Progress) -> bool:
        """Nothing has come since the last sweep, and nothing waits for its turn."""
        if partition in self._active or partition not in self._client.assignment():
            return False
        return after.position + 1 >= (self._client.highwater(partition) or 0)

    async def _report(self, partitions: Collection[TopicPartition]) -> None:
        reached = {each: self._positions[each].position + 1 for each in partitions if each in self._positions}
        if reached:
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(self._client.commit(reached), CLOSE_SECONDS)
