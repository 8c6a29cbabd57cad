"""Applies Kafka's messages once each, whichever runner has fetched them."""

import asyncio
import logging
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition

from newsweave.events.topic import InputTopic
from newsweave.runtime.commit import START, Fenced, Record, committed, process, progress
from newsweave.runtime.metrics import DUPLICATES, EXPIRED
from newsweave.runtime.service import Consumer
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import offsets

log = logging.getLogger(__name__)
SEQUENCE = "newsweave-sequence"
ONLY_FOR = "newsweave-only-for"


class Message(NamedTuple):
    offset: int
    key: bytes | None
    value: bytes | None
    headers: dict[str, bytes | None]
    time: float

    @classmethod
    def of(cls, record: Any) -> "Message":
        """From aiokafka's record."""
        return cls(record.offset, record.key, record.value, dict(record.headers), record.timestamp / 1000)

    @classmethod
    def gap(cls, offset: int) -> "Message":
        """An offset with nothing to read, such as a transaction's marker, which would count as lag."""
        return cls(offset, None, None, {ONLY_FOR: b""}, time.time())


def headers(sequence: int, only_for: str | None) -> list[tuple[str, bytes]]:
    return [(SEQUENCE, b"%d" % sequence), *([(ONLY_FOR, only_for.encode())] if only_for else [])]


class Start(NamedTuple):
    """The stored position, the first offset after it that Kafka holds, and the partition's end."""

    position: int
    unread: int
    end: int


def stored_position(database: Database, consumer: Consumer[Any], partition: int) -> int:
    with database.transaction() as tx:
        return committed(tx, consumer.name, partition)


async def resume(
    database: Database, consumer: Consumer[Any], client: AIOKafkaConsumer, partition: TopicPartition
) -> Start:
    # SQL is asked first. A former owner may still commit, and would seem to have passed an earlier end.
    position = await asyncio.to_thread(stored_position, database, consumer, partition.partition)
    first = (await client.beginning_offsets([partition]))[partition]
    end = (await client.end_offsets([partition]))[partition]
    if position >= end:
        await asyncio.to_thread(_rewind, database, consumer, partition.partition, position)
        position = START
    elif position != START and (missed := first - position - 1) > 0:
        log.error("Kafka deleted up to %d events before %s had read them", missed, consumer.name)
        EXPIRED.labels(consumer.name).inc(missed)
    return Start(position, max(position + 1, first), end)


def _rewind(database: Database, consumer: Consumer[Any], partition: int, position: int) -> None:
    log.warning("%s reads partition %d from its start, since the topic is new", consumer.name, partition)
    own = offsets.update().filter_by(consumer=consumer.name, partition=partition, position=position)
    with database.transaction() as tx:
        tx.execute(own.values(position=START))


def apply(
    database: Database, consumer: Consumer[Any], partition: int, after: int, messages: Sequence[Message]
) -> None:
    """`messages` must be those that follow the stored position `after`. Raises as `process` does."""
    with database.transaction() as tx:
        position, sequence = progress(tx, consumer.name, partition)
    if position != after or messages[0].offset <= after:
        raise Fenced(consumer.name)
    process(database, consumer, partition, after, list(_records(consumer, sequence, messages)))


def _records(consumer: Consumer[Any], highest: int, messages: Sequence[Message]) -> Iterator[Record]:
    for message in messages:
        wanted, fault = message.headers.get(ONLY_FOR) in (None, consumer.name.encode()), ""
        number = message.headers.get(SEQUENCE) or b""
        if isinstance(consumer.topic, InputTopic) and ONLY_FOR not in message.headers:
            # Another program's message, though it may have been copied from a topic of the relay's.
            wanted = message.value is not None
        elif not (number.isdigit() and int(number) < 2**63):
            fault = "only Newsweave writes to this topic; use an input topic"
        elif int(number) <= highest:
            wanted = False
            DUPLICATES.labels(consumer.name).inc()
        else:
            highest = int(number)
        try:
            payload = (message.value or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            payload, fault = (message.value or b"").decode(errors="backslashreplace"), "not UTF-8"
        key = (message.key or b"").decode(errors="backslashreplace")
        yield Record(message.offset, key, payload, message.time, wanted, highest, fault)
