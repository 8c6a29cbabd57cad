"""Finds where a consumer goes on reading, in a topic that may have lost events or been created again."""

import asyncio
import logging
from collections.abc import Collection
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition

from newsweave.runtime import unread
from newsweave.runtime.commit import START, Fenced, Progress, progress
from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.messages import recover
from newsweave.runtime.kafka.protocol import TopicState
from newsweave.runtime.metrics import EXPIRED
from newsweave.runtime.service import Consumer
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import offsets

log = logging.getLogger(__name__)
# How often an idle consumer looks for events that will never arrive.
SWEEP_SECONDS = 2


class Start(NamedTuple):
    """The stored progress, the first offset after it that Kafka holds, and the partition's end."""

    after: Progress
    unread: int
    end: int


def stored_progress(database: Database, consumer: Consumer[Any], partition: int) -> Progress:
    with database.transaction() as tx:
        return progress(tx, consumer.name, partition)


def awaited(database: Database, consumer: Consumer[Any]) -> dict[int, int]:
    """The last number that the relay has sent to each partition, where the consumer has not got that far."""
    with database.transaction() as tx:
        return {
            row.partition: row.last
            for row in unread.totals(tx, consumer.name, consumer.topic.name)
            if row.sent
        }


async def describe(client: AIOKafkaConsumer, partition: TopicPartition) -> TopicState:
    return (await protocol.metadata(client, [partition.topic], leader_of=partition)).topic(partition.topic)


async def check_topic(client: AIOKafkaConsumer, partition: TopicPartition, after: Progress) -> None:
    """Call it between a fetch and its use, since a fetch knows a topic by name alone. Raises `Fenced`."""
    if (await describe(client, partition)).id != after.topic_id:
        raise Fenced(partition.topic)


async def resume(
    database: Database, consumer: Consumer[Any], client: AIOKafkaConsumer, partition: TopicPartition
) -> Start:
    """First applies what Kafka has lost from the partition's end. Raises as `process` does."""
    number = partition.partition
    # SQL is asked first. What is committed or sent meanwhile would seem to lie past an earlier end.
    after = await asyncio.to_thread(stored_progress, database, consumer, number)
    sent = await asyncio.to_thread(awaited, database, consumer)
    topic = await describe(client, partition)
    first = end = 0
    if number in topic.partitions:
        first = (await client.beginning_offsets([partition]))[partition]
        end = (await client.end_offsets([partition]))[partition]
    if after.topic_id != topic.id or after.position >= end:
        after = await asyncio.to_thread(_bind, database, consumer, number, after, topic.id, end)
    if after.position != START and (missed := first - after.position - 1) > 0:
        log.error("Kafka deleted up to %d events before %s had read them", missed, consumer.name)
        EXPIRED.labels(consumer.name).inc(missed)
    await asyncio.to_thread(recover_misplaced, database, consumer, topic.partitions)
    following = max(after.position + 1, first)
    if following >= end and number in sent:
        await asyncio.to_thread(recover, database, consumer, number, sent[number])
    return Start(after, following, end)


def recover_misplaced(database: Database, consumer: Consumer[Any], partitions: Collection[int]) -> None:
    """When the number of partitions changes, keys move. Their earlier events must still come first."""
    with database.transaction() as tx:
        earlier = unread.misplaced(tx, consumer.name, consumer.topic.name, len(partitions))
    for partition, last in earlier:
        recover(database, consumer, partition, last)


def _bind(
    database: Database, consumer: Consumer[Any], partition: int, old: Progress, topic_id: str, end: int
) -> Progress:
    """Ties the position to this topic. One that has no id yet is trusted, unless the topic is too short."""
    new = old._replace(topic_id=topic_id)
    if old.topic_id or old.position >= end:
        log.warning("%s reads partition %d from its start, since the topic is new", consumer.name, partition)
        new = new._replace(position=START)
    own = {"consumer": consumer.name, "partition": partition}
    with database.transaction() as tx:
        tx.insert_new(offsets, [own | old._asdict()], "position")
        if not tx.execute(offsets.update().filter_by(**own, **old._asdict()).values(new._asdict())):
            raise Fenced(consumer.name)
    return new
