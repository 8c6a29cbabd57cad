import asyncio
import signal

import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from newsweave.config.settings import Settings
from newsweave.events.articles import ARTICLES, THEMED
from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.broker import MIN_IN_SYNC, Broker
from newsweave.runtime.kafka.protocol import Partition
from newsweave.runtime.kafka.replication import add_replicas, widened
from scripts.servers import kafka_cluster
from tests.support.runners import DEADLINE_SECONDS
from tests.support.servers import installed
from tests.support.system import eventually


@pytest.mark.parametrize(
    ("replicas", "racks", "wanted", "plan"),
    [
        ([[1], [2]], "---", 3, {0: [1, 3, 2], 1: [2, 1, 3]}),
        ([[1], [1]], "---", 2, {0: [1, 2], 1: [1, 3]}),
        ([[1]], "aab", 2, {0: [1, 3]}),
        ([[1, 2], [1, 9]], "--", 3, {1: [1, 9, 2]}),
        ([[1, 2, 3]], "----", 2, {}),
    ],
)
def test_new_replicas_spread_over_racks_and_brokers_and_none_is_removed(replicas, racks, wanted, plan):
    partitions = {number: Partition(each, each) for number, each in enumerate(replicas)}
    assert widened(partitions, dict(enumerate(racks, 1)), wanted) == plan


def test_a_topic_made_without_a_broker_gets_all_its_replicas(tmp_path):
    async def shape(topic):
        """The numbers of replicas and of those in sync, and how many must confirm a write."""
        name = broker.named(topic.name)
        async with broker.admin() as admin:
            if not (found := (await protocol.metadata(admin, [name])).topics.get(name)):
                return None
            [reply] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
        config = {entry[0]: entry[1] for entry in reply.resources[0][4]}
        sizes = {(len(each.replicas), len(each.in_sync)) for each in found.partitions.values()}
        return sizes, config.get(MIN_IN_SYNC), config.get("cleanup.policy")

    async def mend():
        async with broker.admin() as admin:
            await add_replicas(admin, await protocol.metadata(admin, [broker.named(ARTICLES.name)]), None)

    def becomes(topic, sizes, least, meanwhile=lambda: None):
        expected = ({sizes}, least, "compact,delete")
        eventually(lambda: meanwhile() or asyncio.run(shape(topic)) == expected, DEADLINE_SECONDS)

    with installed(), kafka_cluster(tmp_path, 3, absent=1) as (first, _, late):
        broker = Broker(Settings(kafka_servers=first.addresses["PLAINTEXT"], kafka_partitions=2))
        asyncio.run(broker.create_topics([ARTICLES]))
        becomes(ARTICLES, (2, 2), "1")
        late.start()
        late.wait()
        becomes(ARTICLES, (3, 3), "2", lambda: asyncio.run(mend()))

        late.stop(signal.SIGTERM)
        asyncio.run(broker.create_topics([THEMED]))
        becomes(THEMED, (3, 2), "2")
