"""Turns outbox rows into numbered batches, each bound for one partition.

Outbox positions cannot tell a second copy from a first: on PostgreSQL a lower one may commit later.
So the relay numbers events as it finds them, and stores the numbers before Kafka sees any.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aiokafka.partitioner import murmur2
from sqlalchemy import select

from newsweave.runtime.dead_letters import RELAY, set_aside
from newsweave.storage.tables.runtime import outbox, shipments
from newsweave.storage.transaction import Transaction

EVENTS_AT_ONCE = 5_000
MAX_SHIPMENT_BYTES = 900_000
# Covers a record's framing and headers.
OVERHEAD_BYTES = 200

_OLDEST = select(outbox.c.position, outbox.c.topic).order_by(outbox.c.position).limit(EVENTS_AT_ONCE)
_WAITING = select(_OLDEST.subquery().c.topic).union(select(shipments.c.topic))


class Parcel(NamedTuple):
    key: str
    payload: str
    only_for: str | None

    @property
    def size(self) -> int:
        return OVERHEAD_BYTES + len(self.key.encode()) + len(self.payload.encode())


class Shipment(NamedTuple):
    """Its parcels are numbered upwards from `sequence`."""

    sequence: int
    topic: str
    partition: int
    parcels: Sequence[Parcel]


def unsent(tx: Transaction) -> list[Shipment]:
    return [
        Shipment(row.sequence, row.topic, row.partition, [Parcel(*each) for each in json.loads(row.messages)])
        for row in tx.rows(select(shipments).order_by(shipments.c.sequence))
    ]


def waiting_topics(tx: Transaction) -> set[str]:
    return set(tx.column(_WAITING))


def pack(tx: Transaction, partitions: Mapping[str, int]) -> list[Shipment]:
    """What is to be sent next, in order. `partitions` gives each topic's number of them."""
    tx.exclude_replicas(RELAY)
    if left_over := unsent(tx):
        return left_over
    oldest = outbox.c.position.in_(_OLDEST.with_only_columns(outbox.c.position))
    bound: defaultdict[tuple[str, int], list[Parcel]] = defaultdict(list)
    for row in sorted(
        tx.rows(outbox.delete().where(oldest, outbox.c.topic.in_(partitions)).returning(outbox))
    ):
        parcel = Parcel(row.key, row.payload, row.only_for)
        if parcel.size > MAX_SHIPMENT_BYTES:
            set_aside(tx, RELAY, row.topic, row.key, row.payload, ValueError("too large for Kafka"))
        else:
            bound[row.topic, partition_of(row.key, partitions[row.topic])].append(parcel)
    sequence = _reserve(tx, sum(map(len, bound.values())))
    packed = []
    for (topic, partition), parcels in bound.items():
        for load in _loads(parcels):
            packed.append(Shipment(sequence, topic, partition, load))
            sequence += len(load)
    rows = [
        {
            "sequence": each.sequence,
            "topic": each.topic,
            "partition": each.partition,
            "messages": json.dumps(each.parcels),
        }
        for each in packed
    ]
    tx.write(shipments.insert(), rows)
    return packed


def discard(tx: Transaction, sent: Sequence[Shipment]) -> None:
    tx.execute(shipments.delete().where(shipments.c.sequence.in_([each.sequence for each in sent])))


def partition_of(key: str, partitions: int) -> int:
    """As Kafka's own clients choose."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF) % partitions


def _reserve(tx: Transaction, count: int) -> int:
    """The first of `count` new numbers. They keep up with the clock, so a restored database repeats none."""
    used = tx.advance(RELAY, 0)
    first = max(used + 1, int(tx.now * 1_000_000))
    tx.advance(RELAY, first + count - used)
    return first


def _loads(parcels: Sequence[Parcel]) -> Iterator[list[Parcel]]:
    load: list[Parcel] = []
    size = 0
    for parcel in parcels:
        if size + parcel.size > MAX_SHIPMENT_BYTES:
            yield load
            load, size = [], 0
        load.append(parcel)
        size += parcel.size
    yield load
