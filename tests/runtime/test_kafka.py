import asyncio
import threading

import pytest
from aiokafka import TopicPartition
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.protocol.admin import CreateAclsRequest
from prometheus_client import REGISTRY

from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings, load_settings
from newsweave.events.articles import ARTICLES, THEMED
from newsweave.events.clients import CLIENT_EVENTS
from newsweave.events.tombstones import TOMBSTONES
from newsweave.events.topic import InputTopic, Topic
from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.broker import Broker, start_async
from newsweave.runtime.kafka.history import read_topic
from newsweave.runtime.kafka.runner import KafkaRunner
from newsweave.runtime.kafka.shipments import MAX_SHIPMENT_BYTES
from newsweave.runtime.service import Consumer
from newsweave.storage.tables.profiles import erased_readers
from newsweave.storage.tables.runtime import shipments
from tests.support.runners import DEADLINE_SECONDS, Rig, tally
from tests.support.servers import KAFKA_LOGIN
from tests.support.system import eventually


def test_topics_get_their_partitions_retention_and_compaction(kafka_settings):
    broker = Broker(kafka_settings)

    async def describe(name):
        await broker.create_topics(
            [Topic("latest", ARTICLES.schema, ARTICLES.key, compacted=True), TOMBSTONES, InputTopic("every")]
        )
        async with broker.consumer() as client, broker.admin() as admin:
            while broker.named(name) not in await client.topics():
                await asyncio.sleep(0.05)
            [reply] = await admin.describe_configs(
                [ConfigResource(ConfigResourceType.TOPIC, broker.named(name))]
            )
            [topic] = await admin.describe_topics([broker.named(name)])
        config = {entry[0]: entry[1] for entry in reply.resources[0][4]}
        return len(topic["partitions"]), config["cleanup.policy"], config["retention.ms"]

    assert asyncio.run(describe("latest")) == (2, "compact,delete", "604800000")
    assert asyncio.run(describe("tombstones")) == (2, "compact,delete", "-1")
    assert asyncio.run(describe("every")) == (2, "delete", "604800000")


def test_more_replicas_than_brokers_is_the_operators_to_fix(kafka_settings):
    with pytest.raises(SetupError, match="replication factor"):
        asyncio.run(Broker(kafka_settings.model_copy(update={"kafka_replicas": 3})).create_topics([ARTICLES]))


@pytest.mark.parametrize("wrong", [{"kafka_password": "wrong"}, {"kafka_ca_file": None}])
def test_a_wrong_password_or_an_unknown_authority_is_refused(kafka, certificates, wrong):
    right = KAFKA_LOGIN | {"kafka_tls": True, "kafka_ca_file": certificates / "ca.pem"}
    broker = Broker(Settings(kafka_servers=kafka.addresses["SASL_SSL"], **right | wrong))
    with pytest.raises(Unavailable, match="password"):
        asyncio.run(broker.create_topics([ARTICLES]))


def test_a_cancellation_that_escapes_the_client_does_not_end_a_consumer():
    stopping, runs = threading.Event(), []

    async def run():
        runs.append(len(runs))
        if len(runs) == 1:
            raise asyncio.CancelledError
        stopping.set()

    start_async("reader", run, stopping).join()
    assert runs == [0, 1]


def test_a_certificate_without_tls_is_not_silently_ignored():
    with pytest.raises(SetupError, match="set kafka_tls"):
        load_settings(kafka_ca_file="ca.pem")


@pytest.fixture
def start_rig(request, postgresql_database, kafka_settings):
    def start(**changes):
        settings = Settings(**kafka_settings.model_dump(exclude_defaults=True) | changes)
        request.addfinalizer((rig := Rig(postgresql_database, settings, KafkaRunner)).close)
        return rig

    return start


def padded(size):
    return "key", '{"article_id": "large", "revision": 1' + " " * size + "}"


@pytest.mark.parametrize("limit", [1_048_588, 2_000])
def test_events_of_any_size_arrive_whatever_the_topics_limit(start_rig, limit):
    rig = start_rig()
    rig.recreate(ARTICLES, **{"max.message.bytes": str(limit)})
    sizes = [*[290_000] * 7, 2 * MAX_SHIPMENT_BYTES, *[500] * 20, 3_000]
    with rig.database.transaction() as tx:
        tx.emit_encoded(ARTICLES.name, [padded(size) for size in sizes])
    rig.start(Consumer("tally", ARTICLES, tally))
    rig.settle()
    assert (rig.tallies(), rig.letters()) == ({"large": len(sizes)}, [])


def test_clients_events_are_typed_are_not_kept_and_are_set_aside_if_too_large(start_rig):
    async def fetch():
        async with rig.broker.consumer() as client:
            client.assign([TopicPartition(rig.broker.named(CLIENT_EVENTS.name), 0)])
            return [await client.getone() for _ in range(2)]

    rig = start_rig()
    rig.recreate(CLIENT_EVENTS, 1, **{"max.message.bytes": "2000"})
    with rig.database.transaction() as tx:
        tx.emit_encoded(CLIENT_EVENTS.name, [("a", "{}"), ("b", " " * 3_000), ("c", "{}")])
    rig.watch(published=[CLIENT_EVENTS])
    rig.start_relay()
    rig.await_relay()
    assert [(each.key, dict(each.headers)["content-type"]) for each in asyncio.run(fetch())] == [
        (key, b"application/cloudevents+json; charset=UTF-8") for key in (b"a", b"c")
    ]
    assert [(each.key, each.reason) for each in rig.letters()] == [("b", "ValueError: too large for Kafka")]
    assert not rig.rows(shipments)


@pytest.mark.parametrize("granted", ["to another user", "describe"])
def test_a_missing_acl_holds_up_its_own_topic_alone_and_shows(start_rig, kafka, certificates, granted):
    def grant(user, operation):
        """In the protocol's numbers: a topic, by its literal name, is allowed."""
        request = CreateAclsRequest(2, rig.broker.named(THEMED.name), 3, f"User:{user}", "*", operation, 3)
        operator.admin("_send_request", request)

    def shown():
        return (
            REGISTRY.get_sample_value("newsweave_kafka_up", {"client": "producer"}),
            REGISTRY.get_sample_value("newsweave_kafka_topic_refused", {"topic": THEMED.name}),
        )

    everything, describe, user = 2, 8, KAFKA_LOGIN["kafka_username"]
    secured = {"kafka_tls": True, "kafka_ca_file": certificates / "ca.pem", **KAFKA_LOGIN}
    operator, rig = start_rig(), start_rig(kafka_servers=kafka.addresses["SASL_SSL"], **secured)
    consumers = Consumer("tally", ARTICLES, tally), Consumer("themed", THEMED, tally)
    rig.watch(*consumers)
    grant(*((user, describe) if granted == "describe" else ("another", everything)))
    with rig.database.transaction() as tx:
        tx.emit_encoded(THEMED.name, [padded(0)] * 3)
    rig.start(*consumers)
    rig.start_relay()
    eventually(lambda: shown() == (0, 1), DEADLINE_SECONDS)
    rig.emit("free")
    eventually(lambda: rig.tallies() == {"free": 1}, DEADLINE_SECONDS)
    assert rig.backlogs()["themed"].events == 3
    grant(user, everything)
    rig.settle()
    assert (rig.tallies(), rig.letters(), shown()) == ({"free": 1, "large": 3}, [], (1, 0))


def test_a_deleted_topic_of_tombstones_is_made_and_filled_again(start_rig):
    rig = start_rig()
    rig.watch(published=[TOMBSTONES])
    asyncio.run(rig.broker.create_topics([TOMBSTONES]))
    eventually(lambda: asyncio.run(read_topic(rig.broker, TOMBSTONES)) == [], DEADLINE_SECONDS)
    asyncio.run(rig.relay.keep_topics())
    with rig.database.transaction() as tx:
        tx.insert(erased_readers, [{"digest": "ada's", "time": tx.now}])
    rig.admin("delete_topics", [rig.broker.named(TOMBSTONES.name)])
    eventually(lambda: asyncio.run(read_topic(rig.broker, TOMBSTONES)) is None, DEADLINE_SECONDS)
    rig.start_relay()
    found = eventually(lambda: asyncio.run(read_topic(rig.broker, TOMBSTONES)), DEADLINE_SECONDS)
    assert [each.id for each in found] == ["ada's"]


def test_a_broker_too_old_to_give_ids_still_describes_its_topics(start_rig, monkeypatch):
    async def describe():
        async with rig.broker.consumer() as client:
            return (await protocol.metadata(client, [name])).topics.get(name)

    rig = start_rig()
    name = rig.broker.named(ARTICLES.name)
    rig.recreate(ARTICLES)
    topic = eventually(lambda: asyncio.run(describe()), DEADLINE_SECONDS)
    monkeypatch.setattr(protocol._Metadata._CLASSES[0], "API_VERSION", 1_000)
    assert (len(topic.id), asyncio.run(describe())) == (32, topic._replace(id=""))
