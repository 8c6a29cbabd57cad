"""The delivery guarantee: a batch's state, outgoing events and offset commit in one transaction."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from newsweave.config.errors import SetupError, Unavailable, Unstorable
from newsweave.events.topic import InputTopic, RawMessage
from newsweave.runtime.dead_letters import set_aside
from newsweave.runtime.logs import event_id
from newsweave.runtime.metrics import BATCH_SECONDS, EVENTS, STAGE_SECONDS
from newsweave.runtime.service import Batch, Consumer
from newsweave.storage.database import Database
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.runtime import offsets
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
START = -1

_OWN = offsets.c.consumer == bindparam("name"), offsets.c.partition == bindparam("number")
_PROGRESS = Prepared(select(offsets.c.position, offsets.c.sequence, offsets.c.topic_id).where(*_OWN))
_MOVE = Prepared(
    offsets.update()
    .where(*_OWN, offsets.c.position == bindparam("old"))
    .where(offsets.c.sequence == bindparam("passed"), offsets.c.topic_id == bindparam("id"))
    .values(position=bindparam("reached"), sequence=bindparam("highest"))
    .returning(offsets.c.position)
)


class Record(NamedTuple):
    """One entry of a log. One that is not `wanted` only moves the offset; one with a `fault` is set aside.

    `sequence` is the highest of the relay's numbers up to here, by which a second copy is known.
    """

    position: int
    key: str
    payload: str
    time: float = 0
    wanted: bool = True
    sequence: int = 0
    fault: str = ""


class Progress(NamedTuple):
    """The position and the sequence of the last record that took effect, and Kafka's id of its topic."""

    position: int = START
    sequence: int = 0
    topic_id: str = ""


class Fenced(Exception):
    """Another owner has moved the offset. Nothing was written; read the offset again."""


def progress(tx: Transaction, consumer: str, partition: int) -> Progress:
    rows = tx.run(_PROGRESS, name=consumer, number=partition)
    return Progress(*rows[0]) if rows else Progress()


def committed(tx: Transaction, consumer: str, partition: int) -> int:
    return progress(tx, consumer, partition).position


def process(
    database: Database,
    consumer: Consumer[Any],
    partition: int,
    after: int,
    records: Sequence[Record],
    sequence: int = 0,
    topic_id: str = "",
) -> None:
    """Applies the records that follow the committed position `after`, each exactly once.

    `sequence` and `topic_id` are the rest of the committed `Progress`, on Kafka.

    A failing batch is halved until the bad record stands alone. Raises `Unavailable` or `Fenced`,
    by which time an earlier half may have committed.
    """
    old = Progress(after, sequence, topic_id)
    wanted = [record for record in records if record.wanted]
    outer = event_id.set(f"{consumer.topic.name}/{partition}/{records[0].position}")
    try:
        with BATCH_SECONDS.labels(consumer.name).time(), database.transaction(synced=consumer.synced) as tx:
            events = [_decode(consumer, record) for record in wanted]
            if not consumer.parallel:
                tx.exclude_replicas(consumer.name)
            if events:
                consumer.handle(tx, Batch(events, partition))
            _move_offset(tx, consumer.name, partition, old, records[-1])
    except (Unavailable, SetupError, Fenced, OSError, MemoryError):
        raise
    except Exception as error:
        if half := len(records) // 2:
            process(database, consumer, partition, after, records[:half], sequence, topic_id)
            middle = records[half - 1]
            process(database, consumer, partition, middle.position, records[half:], middle.sequence, topic_id)
            return
        [bad] = records
        if not _is_senders_fault(consumer, bad, error):
            consumer.failures.spend(database.clock(), error)
        with database.transaction() as tx:
            _move_offset(tx, consumer.name, partition, old, bad)
            set_aside(tx, consumer.name, consumer.topic.name, bad.key, bad.payload, error)
    else:
        EVENTS.labels(consumer.name).inc(len(wanted))
        STAGE_SECONDS.labels(consumer.name).observe(max(database.clock() - records[0].time, 0))
        log.debug("%s handled %d events", consumer.name, len(wanted))
    finally:
        event_id.reset(outer)


def _is_senders_fault(consumer: Consumer[Any], record: Record, error: Exception) -> bool:
    """However much another program gets wrong, the others' events must not wait."""
    return bool(record.fault) or (isinstance(consumer.topic, InputTopic) and isinstance(error, Unstorable))


def _decode(consumer: Consumer[Any], record: Record) -> Any:
    if record.fault:
        raise ValueError(record.fault)
    event = consumer.topic.decode(record.key, record.payload)
    if isinstance(event, RawMessage):
        event.place, event.time = f"{record.position}@{record.time}", record.time
    return event


def _move_offset(tx: Transaction, consumer: str, partition: int, old: Progress, last: Record) -> None:
    expected = {"old": old.position, "passed": old.sequence, "id": old.topic_id}
    if tx.run(
        _MOVE, name=consumer, number=partition, reached=last.position, highest=last.sequence, **expected
    ):
        return
    reached = Progress(last.position, last.sequence, old.topic_id)
    first = {"consumer": consumer, "partition": partition, **reached._asdict()}
    if not tx.insert_new(offsets, [first], "position"):
        raise Fenced(consumer)
