import asyncio

import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings, load_settings
from newsweave.events.articles import ARTICLES
from newsweave.events.tombstones import TOMBSTONES
from newsweave.events.topic import Topic
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.runner import KafkaRunner
from newsweave.runtime.kafka.shipments import MAX_SHIPMENT_BYTES
from newsweave.runtime.service import Consumer
from tests.support.runners import Rig, tally
from tests.support.servers import KAFKA_LOGIN


def test_topics_get_their_partitions_retention_and_compaction(kafka_settings):
    broker = Broker(kafka_settings)

    async def describe(name):
        await broker.create_topics(
            [Topic("latest", ARTICLES.schema, ARTICLES.key, compacted=True), TOMBSTONES], ["every"]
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


def test_a_certificate_without_tls_is_not_silently_ignored():
    with pytest.raises(SetupError, match="set kafka_tls"):
        load_settings(kafka_ca_file="ca.pem")


def test_large_events_are_split_among_batches_and_an_oversized_one_is_set_aside(
    postgresql_database, kafka_settings
):
    def padded(size):
        return "key", '{"article_id": "large", "revision": 1' + " " * size + "}"

    rig = Rig(postgresql_database, kafka_settings, KafkaRunner)
    with rig.database.transaction() as tx:
        tx.emit_encoded(ARTICLES.name, [*[padded(290_000)] * 7, padded(MAX_SHIPMENT_BYTES)])
    try:
        rig.start(Consumer("tally", ARTICLES, tally))
        rig.settle()
    finally:
        rig.close()
    assert rig.tallies() == {"large": 7}
    assert [(each.consumer, each.reason) for each in rig.letters()] == [
        ("relay", "ValueError: too large for Kafka")
    ]
