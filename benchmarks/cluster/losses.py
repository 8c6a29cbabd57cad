"""The faults in which a server loses data, or its lead."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from benchmarks.cluster.publisher import until
from benchmarks.cluster.traffic import Traffic
from newsweave.config.errors import Unavailable
from newsweave.events.inputs import INTERACTIONS_IN
from newsweave.events.readers import INTERACTIONS
from newsweave.events.tombstones import TOMBSTONES
from newsweave.events.topic import Topic
from newsweave.runtime import unread
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.shipments import waiting_topics
from scripts.servers import Kafka, Postgres
from scripts.stack import Launch, Stack

Meanwhile = Callable[[], None]


class Losses:
    """`tally` counts what each took away, to show that there was something to make good."""

    def __init__(self, stack: Stack, postgres: Postgres, brokers: Sequence[Kafka], traffic: Traffic) -> None:
        self._stack = stack
        self._postgres = postgres
        self._brokers = {each.node: each for each in brokers}
        self._traffic = traffic
        self._kafka: Broker = traffic.publisher.broker
        self._topic = self._kafka.named(INTERACTIONS.name)
        self.tally = Counter[str]()

    def lose_leader(self, meanwhile: Meanwhile) -> None:
        """The broker stays down until others lead its partitions and have taken the traffic."""
        [(node, led)] = Counter(self._leaders().values()).most_common(1)
        self._brokers[node].crash()
        meanwhile()
        until(lambda: not {node, -1} & set(self._leaders().values()))
        self._await_relay()
        self._brokers[node].start()
        self._brokers[node].wait()
        self.tally["leaders of interactions lost"] += led

    def recreate_topic(self, meanwhile: Meanwhile) -> None:
        self._lose_unread(meanwhile, lambda: self._recreate(INTERACTIONS))

    def expire_unread(self, meanwhile: Meanwhile) -> None:
        def expire() -> None:
            ends = {TopicPartition(self._topic, each): RecordsToDelete(-1) for each in self._leaders()}
            self._admin(lambda admin: admin.delete_records(ends))

        self._lose_unread(meanwhile, expire)

    def recreate_input_topic(self, meanwhile: Meanwhile) -> None:
        """Once it has been read, since what a publisher writes there is nowhere else until then."""
        self._traffic.await_answers()
        until(lambda: not self._traffic.publisher.get("/v1/status")["lag"]["ingest.interactions"])
        self._recreate(INTERACTIONS_IN)
        meanwhile()

    def restore(self, meanwhile: Meanwhile) -> None:
        """As the manual says. Of what came after the backup, only articles are sent again: no withdrawal."""
        stack, traffic = self._stack, self._traffic
        traffic.await_answers()
        backup, before = stack.folder / f"backup-{self.tally['restores']}", len(traffic.sent)
        stack.run(Launch(["backup", str(backup)]))
        meanwhile()
        self._await_relay()
        for process in stack.processes:
            process.crash()
        self._postgres.empty(str(stack.settings["database_url"]))
        stack.run(Launch(["restore", str(backup)]))
        for step in ("start", "wait"):
            for process in stack.processes:
                getattr(process, step)()
        traffic.canaries.shown()
        later = traffic.sent[before:]
        traffic.send(list(filter(None, (each.without_withdrawals() for each in later))))
        self.tally.update(
            {"restores": 1, "events accepted after a backup": sum(len(each.items) for each in later)}
        )

    def _lose_unread(self, meanwhile: Meanwhile, lose: Callable[[], None]) -> None:
        consumers = self._stack.replicas["profiles"]
        for process in consumers:
            process.crash()
        meanwhile()
        self._await_relay()
        with closing(self._stack.open_database()) as database, database.transaction() as tx:
            waiting = unread.totals(tx, "profiles", INTERACTIONS.name)
        self.tally["events that Kafka lost unread"] += sum(each.events for each in waiting if each.sent)
        lose()
        for process in consumers:
            process.start()

    def _await_relay(self) -> None:
        """Until Kafka has the interactions and withdrawals that were accepted."""

        def is_done() -> bool:
            with suppress(Unavailable), database.transaction() as tx:
                return not waiting_topics(tx) & {INTERACTIONS.name, TOMBSTONES.name}
            return False

        self._traffic.await_answers()
        with closing(self._stack.open_database()) as database:
            until(is_done)

    def _recreate(self, topic: Topic[Any]) -> None:
        name = self._kafka.named(topic.name)
        self._admin(lambda admin: admin.delete_topics([name]))
        # The relay may be the first to create it.
        self._admin(lambda admin: admin.create_topics([self._kafka.new_topic(topic, len(self._brokers))]))

    def _leaders(self) -> dict[int, int]:
        def known() -> dict[int, int]:
            [topic] = self._admin(lambda admin: admin.describe_topics([self._topic]))
            return {each["partition"]: each["leader"] for each in topic["partitions"]}

        return until(known)

    def _admin(self, call: Callable[[Any], Any]) -> Any:
        async def attempt() -> list[Any]:
            with suppress(Unavailable):
                async with self._kafka.admin() as admin:
                    return [await call(admin)]
            return []

        return until(lambda: asyncio.run(attempt()))[0]
