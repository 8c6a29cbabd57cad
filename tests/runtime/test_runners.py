"""The contract of every runner. Faust has its own environment, in which the last test runs the others."""

import asyncio
import subprocess
import threading
from collections import defaultdict
from importlib.util import find_spec

import pytest
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import RecordsToDelete
from prometheus_client import REGISTRY

from newsweave.config.errors import SetupError, Unavailable
from newsweave.events.articles import ARTICLES, THEMED
from newsweave.events.topic import InputTopic, RawMessage
from newsweave.runtime import dead_letters
from newsweave.runtime.kafka import protocol, shipments
from newsweave.runtime.kafka.runner import KafkaRunner
from newsweave.runtime.service import Consumer
from newsweave.storage.tables.runtime import offsets, sequences
from newsweave.storage.tables.runtime import shipments as kept
from scripts.processes import SERVERS
from tests.support.runners import DEADLINE_SECONDS, Rig, tally
from tests.support.servers import KAFKA_LOGIN, tool
from tests.support.system import eventually

KAFKA_RUNNERS = ["aiokafka", *["faust"] * bool(find_spec("faust"))]
on_kafka = pytest.mark.parametrize("start_rig", KAFKA_RUNNERS, indirect=True)
TALLY = Consumer("tally", ARTICLES, tally, batch_size=16)
INPUT = InputTopic("notes.in")
NAMES = [f"article {number}" for number in range(60)]
ONCE_EACH = dict.fromkeys(NAMES, 1)


@pytest.fixture(params=["embedded", *KAFKA_RUNNERS])
def start_rig(request):
    def start(**changes):
        if request.param == "embedded":
            rig = Rig(request.getfixturevalue("sqlite_database"))
        else:
            runner = KafkaRunner
            if request.param == "faust":
                from newsweave.runtime.kafka.faust_runner import FaustRunner as runner
            settings = request.getfixturevalue("kafka_settings")
            settings = type(settings)(**settings.model_dump(exclude_defaults=True) | changes)
            rig = Rig(request.getfixturevalue("postgresql_database"), settings, runner)
        # On the test, so that the runners stop before the database is emptied and cannot refill it.
        request.node.addfinalizer(rig.close)
        return rig

    return start


@pytest.fixture
def rig(start_rig):
    return start_rig()


def noting(texts):
    return Consumer("notes", INPUT, lambda tx, batch: texts.extend(each.text for each in batch.events))


def test_events_pass_through_stages_once_and_in_their_keys_order(rig):
    seen = defaultdict(list)

    def second(tx, batch):
        for event in batch.events:
            seen[event.article_id].append(event.revision)

    rig.start(
        Consumer("first", ARTICLES, lambda tx, batch: tx.emit(THEMED, batch.events), 16),
        Consumer("second", THEMED, second),
    )
    for revision in (1, 2, 3):
        rig.emit(*NAMES, revision=revision)
    rig.settle()
    assert seen == {name: [1, 2, 3] for name in NAMES}


def test_a_bad_event_blocks_nothing_and_is_redriven_to_its_consumer_alone(rig):
    broken, other = ["bad"], []

    def picky(tx, batch):
        tally(tx, batch)
        if any(event.article_id in broken for event in batch.events):
            raise ValueError("cannot be handled")

    rig.start(
        Consumer("picky", ARTICLES, picky),
        Consumer("other", ARTICLES, lambda tx, batch: other.extend(batch.events)),
    )
    rig.emit(*NAMES[:30], "bad", *NAMES[30:])
    rig.settle()
    assert rig.tallies() == ONCE_EACH
    assert [(each.consumer, each.key, each.reason) for each in rig.letters()] == [
        ("picky", "bad", "ValueError: cannot be handled")
    ]
    broken.clear()
    with rig.database.transaction() as tx:
        assert dead_letters.redrive(tx) == 1
    rig.settle()
    assert (rig.tallies(), rig.letters(), len(other)) == (ONCE_EACH | {"bad": 1}, [], len(NAMES) + 1)


def test_an_outage_shows_as_backlog_and_is_never_dead_lettered(rig, clock):
    outages = [SetupError("no model"), Unavailable("down")]
    failed, mended = threading.Event(), threading.Event()

    def flaky(tx, batch):
        tally(tx, batch)
        if not mended.is_set():
            failed.set()
            raise outages.pop() if len(outages) > 1 else outages[0]

    rig.start(Consumer("flaky", ARTICLES, flaky))
    rig.emit(*NAMES)
    assert failed.wait(DEADLINE_SECONDS)
    eventually(lambda: rig.backlogs()["flaky"].events == len(NAMES), DEADLINE_SECONDS)
    clock.now += 100
    assert rig.backlogs()["flaky"].oldest_seconds >= 100
    mended.set()
    rig.settle()
    assert (rig.tallies(), rig.letters(), rig.backlogs()["flaky"].oldest_seconds) == (ONCE_EACH, [], 0)


def test_stopping_commits_the_batch_in_hand_and_a_successor_does_the_rest(rig):
    begun = threading.Event()

    def slow(tx, batch):
        begun.set()
        rig.runners[0].stopping.wait(DEADLINE_SECONDS)
        tally(tx, batch)

    rig.emit(*NAMES)
    runner = rig.start(Consumer("tally", ARTICLES, slow, 16))
    assert begun.wait(DEADLINE_SECONDS)
    runner.stop()
    assert 0 < len(rig.tallies()) < len(NAMES)
    rig.start(TALLY)
    rig.settle()
    assert rig.tallies() == ONCE_EACH


def test_an_input_topic_gives_its_text_unparsed(rig):
    rig.start(noting(texts := []))
    with rig.database.transaction() as tx:
        tx.emit(INPUT, [RawMessage(text="{not json")])
    rig.settle()
    assert texts == ["{not json"]


@on_kafka
def test_what_a_crashed_relay_sends_again_is_applied_once(rig):
    async def send_and_crash():
        async with rig.broker.producer() as producer:
            with rig.database.transaction() as tx:
                packed = shipments.pack(tx, ARTICLES.name, 2)
            await rig.relay.publish(producer, packed)

    rig.start(Consumer("copies", ARTICLES, tally), relay=False)
    before = REGISTRY.get_sample_value("newsweave_duplicate_events_total", {"consumer": "copies"}) or 0
    rig.emit(*NAMES)
    asyncio.run(send_and_crash())
    rig.emit("later")
    rig.start_relay()
    rig.settle()
    assert rig.tallies() == ONCE_EACH | {"later": 1}
    assert REGISTRY.get_sample_value(
        "newsweave_duplicate_events_total", {"consumer": "copies"}
    ) >= before + len(NAMES)


@on_kafka
def test_an_event_that_commits_after_a_later_one_is_not_taken_for_a_copy(rig):
    rig.start(TALLY)
    with rig.database.transaction() as slow:
        slow.emit_encoded(ARTICLES.name, [("same", '{"article_id": "early", "revision": 1}')])
        rig.emit("same")
        eventually(rig.tallies, DEADLINE_SECONDS)
    rig.settle()
    assert rig.tallies() == {"same": 1, "early": 1}


@on_kafka
def test_replicas_that_come_and_go_share_the_work_without_overlap(rig):
    handled, running, overlaps = set(), threading.Lock(), []

    def replica(number):
        def handle(tx, batch):
            overlaps.append(running.locked())
            with running:
                tally(tx, batch)
            handled.add(number)

        return Consumer("tally", ARTICLES, handle, 8)

    rounds = []

    def emit_until(condition):
        eventually(lambda: rounds.append(rig.emit(*NAMES[:8])) or condition(), DEADLINE_SECONDS)

    first = rig.start(replica(1))
    emit_until(lambda: 1 in handled)
    rig.start(replica(2))
    emit_until(lambda: 2 in handled)
    first.stop()
    emit_until(lambda: True)
    rig.settle()
    assert rig.tallies() == dict.fromkeys(NAMES[:8], len(rounds))
    assert not any(overlaps)


@on_kafka
def test_a_handler_slower_than_the_session_keeps_its_partitions(start_rig):
    rig, states = start_rig(kafka_session_seconds=2), []

    async def members():
        async with rig.broker.admin() as admin:
            [reply] = await admin.describe_consumer_groups([rig.broker.named("slow")])
        return [member["member_id"] for member in reply.to_object()["groups"][0]["members"]]

    def slow(tx, batch):
        states.append(asyncio.run(members()))
        threading.Event().wait(3)
        states.append(asyncio.run(members()))

    rig.start(Consumer("slow", ARTICLES, slow))
    rig.emit("a")
    rig.settle()
    assert len(states[0]) == 1
    assert states == [states[0]] * 2


@on_kafka
def test_the_groups_offsets_follow_for_autoscalers_to_read(rig):
    async def reported():
        async with rig.broker.admin() as admin:
            return sum(
                max(each.offset, 0)
                for each in (await admin.list_consumer_group_offsets(rig.broker.named("tally"))).values()
            )

    rig.start(TALLY)
    for total in (len(NAMES), 2 * len(NAMES)):
        rig.emit(*NAMES)
        eventually(lambda total=total: asyncio.run(reported()) == total, DEADLINE_SECONDS)
        assert sum(rig.tallies().values()) == total


@on_kafka
def test_foreign_messages_are_read_from_input_topics_and_set_aside_elsewhere(rig):
    rig.start(TALLY, noting(texts := []))
    rig.produce(INPUT, b"one", b"\xff\x00", None, "\ufefftwø".encode(), key=b"\x00" * 5000)
    rig.produce(ARTICLES, b'{"article_id": "forged", "revision": 1}', key=b"forged")
    rig.settle()
    assert (texts, rig.tallies()) == (["one", "twø"], {})
    assert {each.consumer: each.reason for each in rig.letters()} == {
        "notes": "ValueError: not UTF-8",
        "tally": "ValueError: only Newsweave writes to this topic; use an input topic",
    }


@on_kafka
def test_a_publishers_aborted_transaction_is_unread_and_leaves_no_lag(rig):
    async def publish():
        async with AIOKafkaProducer(
            bootstrap_servers=rig.broker.servers, transactional_id=rig.broker.named("own")
        ) as producer:
            for text, end in (
                (b"aborted", producer.abort_transaction),
                (b"committed", producer.commit_transaction),
            ):
                await producer.begin_transaction()
                await producer.send_and_wait(rig.broker.named(INPUT.name), text, partition=0)
                await end()

    rig.start(noting(texts := []))
    asyncio.run(publish())
    eventually(lambda: texts, DEADLINE_SECONDS)
    rig.settle()
    assert (texts, rig.letters()) == (["committed"], [])


@on_kafka
def test_after_a_restore_reading_resumes_from_the_databases_offsets(rig):
    rig.emit(*NAMES)
    runner = rig.start(TALLY)
    rig.settle()
    runner.stop()
    with rig.database.transaction() as tx:
        tx.execute(offsets.delete())
        tx.execute(kept.delete())
        tx.execute(sequences.delete())
    rig.start(TALLY)
    rig.emit("new")
    rig.settle()
    assert rig.tallies() == ONCE_EACH | {"new": 1}


@on_kafka
def test_a_topic_that_was_made_anew_or_cut_short_is_read_from_its_start(rig):
    async def cut_short():
        async with rig.broker.admin() as admin:
            await admin.delete_records({TopicPartition(rig.broker.named(INPUT.name), 1): RecordsToDelete(2)})

    rig.produce(INPUT, b"new topic", partition=0)
    rig.produce(INPUT, b"read", b"expired", b"kept", partition=1)
    asyncio.run(cut_short())
    with rig.database.transaction() as tx:
        rows = [{"partition": 0, "position": 500}, {"partition": 1, "position": 0}]
        tx.write(offsets.insert().values(consumer="notes", sequence=0, topic_id=""), rows)
    before = REGISTRY.get_sample_value("newsweave_expired_events_total", {"consumer": "notes"}) or 0
    rig.start(noting(texts := []))
    eventually(lambda: sorted(texts) == ["kept", "new topic"], DEADLINE_SECONDS)
    assert REGISTRY.get_sample_value("newsweave_expired_events_total", {"consumer": "notes"}) > before


@on_kafka
def test_a_topic_that_is_created_again_under_a_running_consumer_loses_nothing(rig):
    rig.start(TALLY, noting(texts := []))
    rig.emit(*NAMES)
    rig.produce(INPUT, *[b"old"] * 5, partition=0)
    eventually(lambda: len(texts) == 5, DEADLINE_SECONDS)
    rig.settle()
    rig.recreate(ARTICLES)
    rig.recreate(INPUT)
    rig.emit(*NAMES, *NAMES)
    rig.produce(INPUT, *[b"%d" % number for number in range(10)], partition=0)
    rig.settle()
    assert (rig.tallies(), texts[5:], rig.letters()) == (dict.fromkeys(NAMES, 3), list("0123456789"), [])


@on_kafka
def test_a_new_topic_that_is_longer_than_the_old_shows_its_lag_and_is_read_from_its_start(rig):
    runner = rig.start(noting(texts := []))
    rig.produce(INPUT, *[b"old"] * 5, partition=0)
    eventually(lambda: len(texts) == 5, DEADLINE_SECONDS)
    runner.stop()
    rig.recreate(INPUT)
    rig.produce(INPUT, *[b"%d" % number for number in range(10)], partition=0)
    eventually(lambda: rig.backlogs()["notes"].events == 10, DEADLINE_SECONDS)
    rig.start(noting(texts))
    rig.settle()
    assert texts[5:] == list("0123456789")


@on_kafka
@pytest.mark.parametrize(
    ("partitions", "goes_on"), [(None, False), (None, True), (2, False), (1, True), (3, True)]
)
def test_what_kafka_loses_unread_comes_from_the_database_once_and_in_order(rig, partitions, goes_on):
    """The events expire, or else the topic is created again with so many `partitions`."""
    seen = defaultdict(list)

    def note(tx, batch):
        tally(tx, batch)
        for event in batch.events:
            seen[event.article_id].append(event.revision)

    rig.watch(consumer := Consumer("tally", ARTICLES, note, 16))
    rig.start_relay()
    rig.emit(*NAMES, revision=1)
    rig.await_relay()
    if partitions:
        rig.recreate(ARTICLES, partitions)
    else:
        name = rig.broker.named(ARTICLES.name)
        rig.admin("delete_records", {TopicPartition(name, each): RecordsToDelete(-1) for each in (0, 1)})
    if goes_on:
        rig.emit(*NAMES, revision=2)
        rig.await_relay()
    revisions = [1, 2] if goes_on else [1]
    assert rig.backlogs()["tally"].events >= len(NAMES) * len(revisions)
    rig.start(consumer)
    rig.settle()
    assert (seen, rig.tallies()) == (dict.fromkeys(NAMES, revisions), dict.fromkeys(NAMES, len(revisions)))
    eventually(lambda: not rig.rows(kept), DEADLINE_SECONDS)


@on_kafka
def test_every_compression_is_read_as_a_python_client_and_as_java_write_it(rig):
    async def compress_in_the_broker(codec):
        async with rig.broker.admin() as admin:
            await protocol.configure(admin, rig.broker.named(INPUT.name), "compression.type", codec)

    codecs = ["gzip", "snappy", "lz4", "zstd"]
    rig.start(noting(texts := []))
    for codec in codecs:
        rig.produce(INPUT, codec.encode() * 100, compression=codec, partition=0)
    for codec in codecs:
        asyncio.run(compress_in_the_broker(codec))
        rig.produce(INPUT, codec.encode() * 100, partition=0)
    rig.settle()
    assert texts == [codec * 100 for codec in codecs] * 2


@on_kafka
@pytest.mark.parametrize("listener", ["SASL_SSL", "SSL"])
def test_a_password_or_a_certificate_opens_a_secured_broker(start_rig, kafka, certificates, listener):
    mutual = {
        "kafka_certificate_file": certificates / "certificate.pem",
        "kafka_key_file": certificates / "key.pem",
    }
    rig = start_rig(
        kafka_servers=kafka.addresses[listener],
        kafka_tls=True,
        kafka_ca_file=certificates / "ca.pem",
        **KAFKA_LOGIN if listener == "SASL_SSL" else mutual,
    )
    rig.start(TALLY)
    rig.emit("a")
    rig.settle()
    assert rig.tallies() == {"a": 1}


def test_the_extra_passes_this_suite():
    command = [
        tool(str(SERVERS / "faust/bin/pytest")),
        "-q",
        __file__,
        "-k",
        "faust",
        "-p",
        "no:cacheprovider",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]
