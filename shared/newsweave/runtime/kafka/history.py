"""Reads a whole topic, outside any consumer group."""

from aiokafka import TopicPartition

from newsweave.events.topic import E, Topic
from newsweave.runtime.kafka.broker import REQUEST_SECONDS, Broker


async def read_topic(broker: Broker, topic: Topic[E]) -> list[E] | None:
    """All that it holds now, or None if there is no such topic. Raises `Unavailable`."""
    name = broker.named(topic.name)
    async with broker.admin() as admin:
        if name not in await admin.list_topics():
            return None
        [described] = await admin.describe_topics([name])
    partitions = [TopicPartition(name, each["partition"]) for each in described["partitions"]]
    events: list[E] = []
    async with broker.consumer() as client:
        client.assign(partitions)
        for partition, end in (await client.end_offsets(partitions)).items():
            while (position := await client.position(partition)) < end:
                fetched = await client.getmany(partition, timeout_ms=REQUEST_SECONDS * 1000)
                if not fetched and await client.position(partition) == position:
                    raise TimeoutError(f"{name} gives no records")
                events += [
                    topic.decode("", record.value.decode())
                    for record in fetched.get(partition, ())
                    if record.value
                ]
    return events
