"""Gives topics the replicas that they could not have when they were created."""

import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import KafkaError

from newsweave.runtime.kafka import protocol
from newsweave.runtime.kafka.broker import MIN_IN_SYNC, USUAL_REPLICAS, min_in_sync
from newsweave.runtime.kafka.protocol import Metadata, Partition
from newsweave.runtime.metrics import MISSING_REPLICAS

log = logging.getLogger(__name__)


def widened(
    partitions: Mapping[int, Partition], racks: Mapping[int, str | None], wanted: int
) -> dict[int, list[int]]:
    """The brokers of each partition that can gain some: from new racks first, and then the least used."""
    load = Counter(broker for each in partitions.values() for broker in each.replicas)
    plan = {}
    for number, partition in sorted(partitions.items()):
        brokers = list(partition.replicas)
        while len(brokers) < wanted and (free := racks.keys() - brokers):
            used = {racks.get(each) for each in brokers}
            _, _, chosen = min((racks[each] in used, load[each], each) for each in free)
            load[chosen] += 1
            brokers.append(chosen)
            plan[number] = brokers
    return plan


async def add_replicas(admin: Any, found: Metadata, replicas: int | None) -> None:
    """Takes one step for each topic that is short, and never removes a replica. Call it again and again."""
    wanted = replicas or min(USUAL_REPLICAS, len(found.racks))
    for name, topic in found.topics.items():
        partitions = topic.partitions.values()
        MISSING_REPLICAS.labels(name).set(sum(max(wanted - len(each.replicas), 0) for each in partitions))
        try:
            if plan := widened(topic.partitions, found.racks, wanted):
                await protocol.reassign(admin, name, plan)
                log.info("Copying %s to more brokers, for %d replicas", name, wanted)
            elif all(len(each.in_sync) >= wanted for each in partitions):
                # Any sooner, and writes would fail until the new replicas had caught up.
                await _require_in_sync(admin, name, min_in_sync(wanted))
        except KafkaError as error:
            if error.retriable:
                raise
            log.warning("Kafka will not give %s its %d replicas: %r", name, wanted, error)


async def _require_in_sync(admin: Any, name: str, least: int) -> None:
    if least == 1:
        return
    [reply] = await admin.describe_configs(
        [ConfigResource(ConfigResourceType.TOPIC, name, {MIN_IN_SYNC: None})]
    )
    [resource] = reply.to_object()["resources"]
    if any(int(each["config_value"]) < least for each in resource["config_entries"]):
        await protocol.configure(admin, name, MIN_IN_SYNC, least)
