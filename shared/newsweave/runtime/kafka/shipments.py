"""Turns outbox rows into numbered batches, each bound for one partition, and keeps them until they are read.

Outbox positions cannot tell a second copy from a first: on PostgreSQL a lower one may commit later.
So the relay numbers events as it finds them, and stores the numbers before Kafka sees any.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aiokafka.partitioner import murmur2
from sqlalchemy import func, select

from newsweave.runtime.dead_letters import RELAY
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.runtime import outbox, shipments
from newsweave.storage.transaction import Transaction

EVENTS_AT_ONCE = 5_000
MAX_SHIPMENT_BYTES = 900_000
# Covers a record's framing and headers.
OVERHEAD_BYTES = 200


def _waiting() -> Any:
    """Steps through the index from topic to topic, so that one topic's long queue costs nothing."""
    first = select(func.min(outbox.c.topic).label("topic")).cte(recursive=True)
    following = select(func.min(outbox.c.topic)).where(outbox.c.topic > first.c.topic).scalar_subquery()
    topics = first.union_all(select(following).where(first.c.topic.is_not(None)))
    return select(topics.c.topic).union(select(shipments.c.topic).where(~shipments.c.sent))


_WAITING = Prepared(_waiting())


class Parcel(NamedTuple):
    """It is for every consumer unless `only_for` names one."""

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

    @classmethod
    def of(cls, row: Any) -> "Shipment":
        return cls(
            row.sequence, row.topic, row.partition, [Parcel(*each) for each in json.loads(row.messages)]
        )

    def halves(self) -> tuple["Shipment", "Shipment"]:
        half = len(self.parcels) // 2
        later = self._replace(sequence=self.sequence + half, parcels=self.parcels[half:])
        return self._replace(parcels=self.parcels[:half]), later


def waiting_topics(tx: Transaction) -> set[str]:
    return {topic for (topic,) in tx.run(_WAITING) if topic}


def pack(tx: Transaction, topic: str, partitions: int, only_for: str | None = None) -> list[Shipment]:
    """What is to be sent next to a topic that has so many partitions, in order.

    `only_for` addresses the events that name no consumer.
    """
    tx.exclude_replicas(RELAY)
    unsent = select(shipments).where(shipments.c.topic == topic, ~shipments.c.sent)
    if left_over := tx.rows(unsent.order_by(shipments.c.sequence)):
        return [Shipment.of(row) for row in left_over]
    oldest = (
        select(outbox.c.position).filter_by(topic=topic).order_by(outbox.c.position).limit(EVENTS_AT_ONCE)
    )
    bound: defaultdict[int, list[Parcel]] = defaultdict(list)
    for row in sorted(tx.rows(outbox.delete().where(outbox.c.position.in_(oldest)).returning(outbox))):
        bound[partition_of(row.key, partitions)].append(
            Parcel(row.key, row.payload, row.only_for or only_for)
        )
    sequence = _reserve(tx, sum(map(len, bound.values())))
    packed = []
    for partition, parcels in bound.items():
        for load in _loads(parcels):
            packed.append(Shipment(sequence, topic, partition, load))
            sequence += len(load)
    tx.insert(shipments, [_row(each, partitions) for each in packed])
    return packed


def mark_sent(tx: Transaction, sent: Sequence[Shipment], *, keep: bool) -> None:
    chosen = shipments.c.sequence.in_([each.sequence for each in sent])
    tx.execute(
        shipments.update().where(chosen).values(sent=True) if keep else shipments.delete().where(chosen)
    )


def partition_of(key: str, partitions: int) -> int:
    """As Kafka's own clients choose."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF) % partitions


def _row(shipment: Shipment, partitions: int) -> dict[str, object]:
    messages = json.dumps(shipment.parcels)
    return {
        "sequence": shipment.sequence,
        "last": shipment.sequence + len(shipment.parcels) - 1,
        "topic": shipment.topic,
        "partition": shipment.partition,
        "partitions": partitions,
        "messages": messages,
        "size": OVERHEAD_BYTES + len(messages),
        "sent": False,
    }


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
        if load and size + parcel.size > MAX_SHIPMENT_BYTES:
            yield load
            load, size = [], 0
        load.append(parcel)
        size += parcel.size
    yield load
