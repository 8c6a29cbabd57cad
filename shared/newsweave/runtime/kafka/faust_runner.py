"""Runs consumers as Faust agents, for teams that operate Faust workers.

Faust loses messages if an agent raises, runs with concurrency, or recovers a table. So each agent is
alone, uses no table, and acknowledges a message only after SQL has committed it.
"""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer, TopicPartition

from newsweave.config.errors import Unavailable
from newsweave.events.topic import InputTopic
from newsweave.runtime.commit import START, Fenced
from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.broker import CLOSE_SECONDS
from newsweave.runtime.kafka.messages import Message, apply
from newsweave.runtime.kafka.positions import SWEEP_SECONDS, check_topic, describe, resume, stored_progress
from newsweave.runtime.kafka.runner import HUNG_SECONDS, REBALANCE_SECONDS, KafkaRunner
from newsweave.runtime.loops import Backoff
from newsweave.runtime.service import Consumer

BATCH_SECONDS = 0.1


class FaustRunner(KafkaRunner):
    async def consume(self, consumer: Consumer[Any]) -> None:
        app = self._app(consumer)
        name = self.broker.named(consumer.topic.name)
        topic = app.topic(name, key_type=bytes, value_type=bytes)
        busy = asyncio.Lock()

        async with self.broker.consumer() as reader:

            async def settle(partition: TopicPartition, messages: Sequence[Message]) -> bool:
                async with busy:
                    return await self._settle(consumer, reader, partition, messages)

            async def agent(stream: Any) -> None:
                async for events in stream.noack().noack_take(consumer.batch_size, within=BATCH_SECONDS):
                    by_partition = defaultdict(list)
                    for event in events:
                        by_partition[TopicPartition(*event.message.tp)].append(event)
                    for partition, batch in by_partition.items():
                        if await settle(partition, [_message(event.message) for event in batch]):
                            for event in batch:
                                await stream.ack(event)

            async def identify() -> tuple[str, int] | None:
                with suppress(protocol.KafkaUnavailable):
                    found = (await protocol.metadata(reader, [name])).topic(name)
                    return found.id, len(found.partitions)
                return None

            joined = await identify()
            app.agent(topic, name=consumer.name, concurrency=1)(agent)
            starting = asyncio.ensure_future(app.start())
            try:
                while not await asyncio.to_thread(self.stopping.wait, SWEEP_SECONDS):
                    if app.crash_reason or (starting.done() and starting.exception()):
                        raise Unavailable(f"Faust stopped: {app.crash_reason or starting.exception()!r}")
                    if await identify() not in (None, joined):
                        # Faust would keep the old topic's partitions and offsets, so it is started afresh.
                        return
                    for partition in app.consumer.assignment() if starting.done() else ():
                        await settle(TopicPartition(*partition), [])
            finally:
                async with busy:
                    starting.cancel()
                await asyncio.wait_for(app.stop(), 2 * CLOSE_SECONDS)

    async def _settle(
        self,
        consumer: Consumer[Any],
        reader: AIOKafkaConsumer,
        partition: TopicPartition,
        messages: Sequence[Message],
    ) -> bool:
        """Retries until the messages are committed. False if the runner was stopped first."""
        backoff = Backoff(consumer.name)
        while not self.stopping.is_set():
            try:
                if await self._advance(consumer, reader, partition, messages):
                    return True
            except Fenced:
                continue
            except Exception as error:
                await asyncio.to_thread(self.stopping.wait, backoff.after(error))
        return False

    async def _advance(
        self,
        consumer: Consumer[Any],
        reader: AIOKafkaConsumer,
        partition: TopicPartition,
        messages: Sequence[Message],
    ) -> bool:
        """Applies one batch, and tells whether it was the last.

        Faust reads from the group's offset and drops what it holds during a rebalance. Whatever lies
        between SQL's offset and the messages, or the end if there are none, is fetched directly.
        """
        number = partition.partition
        after = await asyncio.to_thread(stored_progress, self.database, consumer, number)
        following = after.position + 1
        in_turn = [each.offset for each in messages] == list(range(following, following + len(messages)))
        # Faust also delivers what a publisher's transaction has aborted.
        is_usable = messages and in_turn and not isinstance(consumer.topic, InputTopic)
        # A new topic's first messages may have to wait for what the old one lost.
        if is_usable and after.position != START and after.topic_id == (await describe(reader, partition)).id:
            await asyncio.to_thread(apply, self.database, consumer, number, after, messages)
            return True
        reader.assign([partition])
        after, unread, end = await resume(self.database, consumer, reader, partition)
        if unread >= (min(messages[-1].offset + 1, end) if messages else end):
            return True
        reader.seek(partition, unread)
        fetched = await reader.getmany(timeout_ms=CLOSE_SECONDS * 1000, max_records=consumer.batch_size)
        missed = [Message.of(record) for record in fetched.get(partition, ())]
        if not missed and (last := await reader.position(partition) - 1) > after.position:
            missed = [Message.gap(last)]
        if missed:
            await check_topic(reader, partition, after)
            await asyncio.to_thread(apply, self.database, consumer, number, after, missed)
        return False

    def _app(self, consumer: Consumer[Any]) -> Any:
        broker, settings = self.broker, self.broker.settings
        credentials = broker.tls
        if settings.kafka_password:
            credentials = faust.SASLCredentials(
                username=settings.kafka_username,
                password=settings.kafka_password.get_secret_value(),
                mechanism=settings.kafka_sasl_mechanism,
                ssl_context=broker.tls,
            )
        return faust.App(
            broker.named(consumer.name),
            loop=asyncio.get_running_loop(),
            broker=[f"kafka://{server}" for server in broker.servers],
            broker_credentials=credentials,
            broker_session_timeout=settings.kafka_session_seconds,
            broker_heartbeat_interval=settings.kafka_session_seconds / 10,
            broker_rebalance_timeout=REBALANCE_SECONDS,
            broker_max_poll_interval=HUNG_SECONDS,
            consumer_auto_offset_reset="earliest",
            datadir=tempfile.gettempdir(),
            stream_wait_empty=False,
            stream_recovery_delay=0,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )


def _message(message: Any) -> Message:
    return Message(message.offset, message.key, message.value, dict(message.headers or ()), message.timestamp)
