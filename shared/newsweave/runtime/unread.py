"""The relay's shipments that a consumer has yet to read, from which whatever Kafka loses is made good."""

import json
import logging
from collections.abc import Callable, Collection, Sequence
from typing import Any

from sqlalchemy import Select, bindparam, func, select

from newsweave.runtime.metrics import KEPT_BYTES
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.runtime import offsets, shipments
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
# A parcel that keeps its number, and is for no consumer.
_BLANK = ("", "", "")
_kept = shipments.c
_PASSED = func.coalesce(offsets.c.sequence, 0)
_BETWEEN = (
    _kept.topic == bindparam("name"),
    _kept.partition == bindparam("number"),
    _kept.last > bindparam("after"),
    _kept.sequence <= bindparam("upto"),
)
_NUMBERS = Prepared(select(_kept.sequence, _kept.last).where(*_BETWEEN).order_by(_kept.last))
_FIRST = Prepared(select(_kept.sequence, _kept.messages).where(*_BETWEEN).order_by(_kept.last).limit(1))


def totals(tx: Transaction, consumer: str, topic: str) -> Sequence[Any]:
    """By `partition` and by whether they are `sent`: the `events`, and the `first` and `last` numbers."""
    query = select(
        _kept.partition,
        _kept.sent,
        func.sum(_kept.last - func.greatest(_kept.sequence - 1, _PASSED)).label("events"),
        func.min(_kept.sequence).label("first"),
        func.max(_kept.last).label("last"),
    )
    return tx.rows(_unread(query, consumer, topic).group_by(_kept.partition, _kept.sent))


def misplaced(tx: Transaction, consumer: str, topic: str, partitions: int) -> Sequence[Any]:
    """The partition and last number of each that was packed for another number of partitions, in order."""
    query = select(_kept.partition, _kept.last).where(_kept.partitions != partitions).order_by(_kept.last)
    return tx.rows(_unread(query, consumer, topic))


def numbers(tx: Transaction, topic: str, partition: int, after: int, upto: int) -> list[int]:
    """Those of the kept events, rising."""
    rows = tx.run(_NUMBERS, name=topic, number=partition, after=after, upto=upto)
    return [each for first, last in rows for each in range(max(first, after + 1), min(last, upto) + 1)]


def parcels(tx: Transaction, topic: str, partition: int, after: int, upto: int) -> list[tuple[int, Any]]:
    """The first few of the kept events, with their numbers."""
    rows = tx.run(_FIRST, name=topic, number=partition, after=after, upto=upto)
    numbered = [each for first, messages in rows for each in enumerate(json.loads(messages), first)]
    return [(number, parcel) for number, parcel in numbered if after < number <= upto]


def trim(tx: Transaction, topic: str, consumers: Collection[str], max_bytes: int) -> None:
    """Deletes what every consumer has read, and the oldest of the rest if there is too much."""
    slowest = (
        select(offsets.c.partition, func.min(offsets.c.sequence).label("passed"))
        .where(offsets.c.consumer.in_(consumers))
        .group_by(offsets.c.partition)
        .having(func.count() == len(consumers))
        .subquery()
    )
    sent = _kept.topic == topic, _kept.sent
    begun = *sent, _kept.partition == slowest.c.partition, _kept.sequence <= slowest.c.passed
    tx.execute(shipments.delete().where(*begun, _kept.last <= slowest.c.passed))
    _blank(tx, select(slowest.c.passed).where(*begun), lambda row, number, _: number <= row.passed)
    size = tx.value(select(func.sum(_kept.size)).where(*sent)) or 0
    KEPT_BYTES.labels(topic).set(min(size, max_bytes))
    if size > max_bytes:
        with_newer = func.sum(_kept.size).over(order_by=_kept.sequence.desc()).label("bytes")
        sizes = select(_kept.sequence, with_newer).where(*sent).subquery()
        surplus = select(sizes.c.sequence).where(sizes.c.bytes > max_bytes)
        tx.execute(shipments.delete().where(_kept.sequence.in_(surplus)))
        log.warning("The oldest unread events of %s are in Kafka alone (kafka_kept_megabytes)", topic)


def forget(tx: Transaction, topic: str, key: str) -> None:
    """Removes one key's events, read or not."""
    has_key = _kept.messages.contains(f"[{json.dumps(key)}, ", autoescape=True)
    _blank(tx, select().where(_kept.topic == topic, has_key), lambda _row, _number, found: found == key)


def _unread(query: Select[*tuple[Any, ...]], consumer: str, topic: str) -> Select[*tuple[Any, ...]]:
    own = (offsets.c.consumer == consumer) & (offsets.c.partition == _kept.partition)
    return query.select_from(shipments.outerjoin(offsets, own)).where(
        _kept.topic == topic, _kept.last > _PASSED
    )


def _blank(tx: Transaction, chosen: Any, is_blanked: Callable[[Any, int, str], bool]) -> None:
    """`is_blanked` is given the chosen row, and an event's number and key."""
    query = chosen.add_columns(_kept.sequence, _kept.messages).order_by(_kept.sequence)
    for row in tx.rows(query.with_for_update(of=shipments)):
        numbered = enumerate(json.loads(row.messages), row.sequence)
        messages = json.dumps([_BLANK if is_blanked(row, at, each[0]) else each for at, each in numbered])
        if messages != row.messages:
            tx.execute(shipments.update().filter_by(sequence=row.sequence).values(messages=messages))
