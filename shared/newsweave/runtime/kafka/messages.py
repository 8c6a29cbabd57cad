"""Applies Kafka's messages once each and without gaps, whichever runner has fetched them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from newsweave.events.topic import InputTopic
from newsweave.runtime import unread
from newsweave.runtime.commit import Fenced, Progress, Record, process, progress
from newsweave.runtime.metrics import DUPLICATES, RECOVERED
from newsweave.runtime.service import Consumer
from newsweave.storage.database import Database

SEQUENCE = "newsweave-sequence"
ONLY_FOR = "newsweave-only-for"


class Message(NamedTuple):
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Mapping[str, bytes | None]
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
    return [(SEQUENCE, b"%d" % sequence), *([] if only_for is None else [(ONLY_FOR, only_for.encode())])]


def apply(
    database: Database, consumer: Consumer[Any], partition: int, after: Progress, messages: Sequence[Message]
) -> Progress:
    """`messages` must be those that follow the stored position. Raises as `process` does.

    If the relay has sent events that are not among them, those come from the database, each in its turn.
    """
    if messages[0].offset <= after.position:
        raise Fenced(consumer.name)
    while messages:
        numbers = [_number(consumer, each) or 0 for each in messages]
        with database.transaction() as tx:
            stored = progress(tx, consumer.name, partition)
            kept = unread.numbers(tx, consumer.topic.name, partition, stored.sequence, max(numbers))
        if (stored.position, stored.topic_id) != (after.position, after.topic_id):
            raise Fenced(consumer.name)
        # One that comes after a higher number would be dropped as a copy, so it counts as lost.
        rising: list[int] = list(accumulate(numbers, max))
        lost = min(set(kept).difference(rising), default=float("inf"))
        in_turn = next((at for at, number in enumerate(numbers) if number > lost), len(messages))
        if in_turn:
            after = _process(database, consumer, partition, stored, messages[:in_turn])
            messages = messages[in_turn:]
        else:
            recover(database, consumer, partition, numbers[0] - 1)
    return after


def recover(database: Database, consumer: Consumer[Any], partition: int, upto: int) -> None:
    """Applies the kept events up to this number from the database. Raises as `process` does."""
    while True:
        with database.transaction() as tx:
            stored = progress(tx, consumer.name, partition)
            parcels = unread.parcels(tx, consumer.topic.name, partition, stored.sequence, upto)
        if not parcels:
            return
        messages = []
        for number, (key, text, only_for) in parcels[: consumer.batch_size]:
            labels = dict(headers(number, consumer.name if only_for is None else only_for))
            messages.append(Message(stored.position, key.encode(), text.encode(), labels, number / 1e6))
        _process(database, consumer, partition, stored, messages)
        RECOVERED.labels(consumer.name).inc(len(messages))


def _process(
    database: Database, consumer: Consumer[Any], partition: int, after: Progress, messages: Sequence[Message]
) -> Progress:
    records = list(_records(consumer, after.sequence, messages))
    process(database, consumer, partition, after.position, records, after.sequence, after.topic_id)
    return Progress(records[-1].position, records[-1].sequence, after.topic_id)


def _is_publishers(consumer: Consumer[Any], message: Message) -> bool:
    """Another program's message, though it may have been copied from a topic of the relay's."""
    return isinstance(consumer.topic, InputTopic) and ONLY_FOR not in message.headers


def _number(consumer: Consumer[Any], message: Message) -> int | None:
    """The relay's."""
    number = message.headers.get(SEQUENCE) or b""
    if _is_publishers(consumer, message) or not (number.isdigit() and len(number) < 19):
        return None
    return int(number)


def _records(consumer: Consumer[Any], highest: int, messages: Sequence[Message]) -> Iterator[Record]:
    for message in messages:
        wanted, fault = message.headers.get(ONLY_FOR) in (None, consumer.name.encode()), ""
        if _is_publishers(consumer, message):
            wanted = message.value is not None
        elif (number := _number(consumer, message)) is None:
            fault = "only Newsweave writes to this topic; use an input topic"
        elif number <= highest:
            wanted = False
            DUPLICATES.labels(consumer.name).inc()
        else:
            highest = number
        try:
            payload = (message.value or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            payload, fault = (message.value or b"").decode(errors="backslashreplace"), "not UTF-8"
        key = (message.key or b"").decode(errors="backslashreplace")
        yield Record(message.offset, key, payload, message.time, wanted, highest, fault)
