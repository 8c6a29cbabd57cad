"""The delivery guarantee: a batch's state, outgoing events and offset commit in one transaction."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from newsweave.config.errors import SetupError, Unavailable
from newsweave.runtime.dead_letters import set_aside
from newsweave.runtime.logs import event_id
from newsweave.runtime.metrics import BATCH_SECONDS, EVENTS, STAGE_SECONDS
from newsweave.runtime.service import Batch, Consumer
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import offsets
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
START = -1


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


class Fenced(Exception):
    """Another owner has moved the offset. Nothing was written; read the offset again."""


def progress(tx: Transaction, consumer: str, partition: int) -> tuple[int, int]:
    """The position and the sequence of the last record that took effect."""
    query = select(offsets).where(offsets.c.consumer == consumer, offsets.c.partition == partition)
    return next(((row.position, row.sequence) for row in tx.rows(query)), (START, 0))


def committed(tx: Transaction, consumer: str, partition: int) -> int:
    return progress(tx, consumer, partition)[0]


def process(
    database: Database, consumer: Consumer[Any], partition: int, after: int, records: Sequence[Record]
) -> None:
    """Applies the records that follow the committed position `after`, each exactly once.

    A failing batch is halved until the bad record stands alone. Raises `Unavailable` or `Fenced`,
    by which time an earlier half may have committed.
    """
    wanted = [record for record in records if record.wanted]
    outer = event_id.set(f"{consumer.topic.name}/{partition}/{records[0].position}")
    try:
        with BATCH_SECONDS.labels(consumer.name).time(), database.transaction() as tx:
            events = [_decode(consumer, record) for record in wanted]
            if not consumer.parallel:
                tx.exclude_replicas(consumer.name)
            if events:
                consumer.handle(tx, Batch(events, partition))
            _move_offset(tx, consumer.name, partition, after, records[-1])
    except (Unavailable, SetupError, Fenced, OSError, MemoryError):
        raise
    except Exception as error:
        if half := len(records) // 2:
            process(database, consumer, partition, after, records[:half])
            process(database, consumer, partition, records[half - 1].position, records[half:])
            return
        with database.transaction() as tx:
            [bad] = records
            _move_offset(tx, consumer.name, partition, after, bad)
            set_aside(tx, consumer.name, consumer.topic.name, bad.key, bad.payload, error)
    else:
        EVENTS.labels(consumer.name).inc(len(wanted))
        STAGE_SECONDS.labels(consumer.name).observe(max(database.clock() - records[0].time, 0))
        log.debug("%s handled %d events", consumer.name, len(wanted))
    finally:
        event_id.reset(outer)


def _decode(consumer: Consumer[Any], record: Record) -> Any:
    if record.fault:
        raise ValueError(record.fault)
    return consumer.topic.decode(record.key, record.payload)


def _move_offset(tx: Transaction, consumer: str, partition: int, old: int, last: Record) -> None:
    reached = {"position": last.position, "sequence": last.sequence}
    move = (
        tx.insert_into(offsets)
        .values(consumer=consumer, partition=partition, **reached)
        .on_conflict_do_update(
            index_elements=offsets.primary_key, set_=reached, where=offsets.c.position == old
        )
    )
    if not tx.rows(move.returning(offsets.c.position)):
        raise Fenced(consumer)
