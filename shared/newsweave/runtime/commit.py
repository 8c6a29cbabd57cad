"""The delivery guarantee: a batch's state, outgoing events and offset commit in one transaction."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from newsweave.config.errors import Unavailable
from newsweave.runtime.dead_letters import set_aside
from newsweave.runtime.metrics import BATCH_SECONDS, EVENTS
from newsweave.runtime.service import Batch, Consumer
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import offsets
from newsweave.storage.transaction import Transaction

START = -1


class Record(NamedTuple):
    position: int
    key: str
    payload: str


class Fenced(Exception):
    """Another owner has moved the offset. Nothing was written; read the offset again."""


def committed(tx: Transaction, consumer: str, partition: int) -> int:
    """The position of the last record that took effect."""
    query = select(offsets.c.position).where(offsets.c.consumer == consumer, offsets.c.partition == partition)
    position = tx.value(query)
    return START if position is None else int(position)


def process(
    database: Database, consumer: Consumer[Any], partition: int, after: int, records: Sequence[Record]
) -> None:
    """Applies the records that follow the committed position `after`, each exactly once.

    A failing batch is halved until the bad record stands alone. Raises `Unavailable` or `Fenced`,
    by which time an earlier half may have committed.
    """
    try:
        with BATCH_SECONDS.labels(consumer.name).time(), database.transaction() as tx:
            events = [consumer.topic.decode(record.key, record.payload) for record in records]
            consumer.handle(tx, Batch(events, partition))
            _move_offset(tx, consumer.name, partition, after, records[-1].position)
        EVENTS.labels(consumer.name).inc(len(records))
    except (Unavailable, Fenced, OSError, MemoryError):
        raise
    except Exception as error:
        if half := len(records) // 2:
            process(database, consumer, partition, after, records[:half])
            process(database, consumer, partition, records[half - 1].position, records[half:])
            return
        with database.transaction() as tx:
            _move_offset(tx, consumer.name, partition, after, records[0].position)
            set_aside(tx, consumer.name, consumer.topic.name, records[0].key, records[0].payload, error)


def _move_offset(tx: Transaction, consumer: str, partition: int, old: int, new: int) -> None:
    move = (
        tx.insert_into(offsets)
        .values(consumer=consumer, partition=partition, position=new)
        .on_conflict_do_update(
            index_elements=offsets.primary_key, set_={"position": new}, where=offsets.c.position == old
        )
    )
    if not tx.rows(move.returning(offsets.c.position)):
        raise Fenced(consumer)
