"""What the database keeps of the events that have gone to Kafka."""

import pytest

from newsweave.events.readers import ReaderErased
from newsweave.events.selections import SELECTIONS
from newsweave.events.topic import InputTopic
from newsweave.profiles.erasure import erase
from newsweave.runtime import unread
from newsweave.runtime.commit import Fenced, Progress
from newsweave.runtime.kafka import shipments
from newsweave.runtime.kafka.messages import Message, apply, headers, recover
from newsweave.runtime.service import Consumer
from newsweave.storage.tables import runtime

NOTES = InputTopic("notes")


@pytest.fixture
def database(postgresql_database):
    return postgresql_database


def ship(database, *keys, topic=NOTES.name):
    """As one shipment. Returns its first number."""
    with database.transaction() as tx:
        tx.emit_encoded(topic, [(key, f"of {key}") for key in keys])
        shipments.mark_sent(tx, packed := shipments.pack(tx, topic, 1), keep=True)
    return packed[0].sequence


def kept(database):
    with database.transaction() as tx:
        rows = tx.rows(runtime.shipments.select().order_by("sequence"))
    return [each.payload for row in rows for each in shipments.Shipment.of(row).parcels if any(each)]


def trim(database, max_bytes=2**20):
    with database.transaction() as tx:
        unread.trim(tx, NOTES.name, ["fast", "slow"], max_bytes)
    return kept(database)


def reader(name, seen):
    return Consumer(name, NOTES, lambda tx, batch: seen.extend(each.key for each in batch.events), 2)


def test_an_event_is_kept_until_the_last_consumer_has_read_it(database):
    first = ship(database, "x", "y", "z")
    recover(database, reader("fast", []), 0, first + 2)
    assert trim(database) == ["of x", "of y", "of z"]
    recover(database, reader("slow", []), 0, first)
    assert trim(database) == ["of y", "of z"]
    recover(database, reader("slow", []), 0, first + 2)
    assert trim(database) == []


def test_past_the_bound_the_oldest_go(database):
    for key in "vwxyz":
        ship(database, key)
    assert trim(database, max_bytes=2 * shipments.OVERHEAD_BYTES + 100) == ["of y", "of z"]


def test_an_erasure_removes_the_readers_feeds_that_a_stopped_consumer_has_not_read(database):
    ship(database, 'zoë "100%"', "bo", 'zoë "100%"', 'zoë "100%" too', topic=SELECTIONS.name)
    with database.transaction() as tx:
        erase(tx, ReaderErased(reader_id='zoë "100%"', time=tx.now))
    assert kept(database) == ["of bo", 'of zoë "100%" too']


@pytest.mark.parametrize("fetched", ["abcdef", "f", "bdf", "afbcde", "eabf", "aabbf"])
def test_whatever_kafka_omits_repeats_or_reorders_each_event_is_applied_once_in_its_turn(database, fetched):
    first = ship(database, *"abcdef")
    messages = [
        Message(offset, key.encode(), b"", dict(headers(first + "abcdef".index(key), "fast")), 0)
        for offset, key in enumerate(fetched)
    ]
    reached = apply(database, reader("fast", seen := []), 0, Progress(), messages)
    assert (seen, reached) == (list("abcdef"), Progress(len(fetched) - 1, first + 5))


def test_two_replicas_cannot_both_make_good_one_event(database):
    first, seen = ship(database, "x"), []
    overtaken = Consumer("fast", NOTES, lambda *_: recover(database, rival, 0, first), parallel=True)
    rival = Consumer("fast", NOTES, lambda _, batch: seen.extend(batch.events), parallel=True)
    with pytest.raises(Fenced):
        recover(database, overtaken, 0, first)
    assert len(seen) == 1
