"""One face for the three runners, so that one suite tests them all."""

import asyncio
import threading

from aiokafka.admin import NewTopic
from sqlalchemy import select

from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.runtime.embedded import EmbeddedRunner
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.lag import LagMonitor
from newsweave.runtime.kafka.relay import Relay
from newsweave.runtime.kafka.shipments import waiting_topics
from newsweave.storage.tables.runtime import dead_letters, sequences
from tests.support.system import eventually

DEADLINE_SECONDS = 90


def tally(tx, batch):
    """A handler that is not idempotent, so that an event applied twice shows."""
    for event in batch.events:
        tx.advance(f"tally:{event.article_id}")


class Rig:
    """Embedded, unless it is given Kafka's settings and a runner."""

    def __init__(self, database, settings=None, runner_class=None):
        self.database = database
        self.broker = settings and Broker(settings)
        self.runners = []
        self._runner_class = runner_class
        self._stopping = threading.Event()
        self._threads = []

    def start(self, *consumers, relay=True):
        """Starts one more replica."""
        if self.broker:
            runner = self._runner_class(self.database, self.broker, consumers, threading.Event())
            if not self._threads:
                self.watch(*consumers)
                if relay:
                    self.start_relay()
        else:
            runner = self._gauge = EmbeddedRunner(self.database, consumers, threading.Event())
        self.runners.append(runner)
        runner.start()
        return runner

    def watch(self, *consumers, published=()):
        """Declares the consumers without running them."""
        topics = [each.topic for each in consumers]
        asyncio.run(self.broker.create_topics(topics))
        self.relay = Relay(self.database, self.broker, [*topics, *published], consumers)
        self._gauge = LagMonitor(self.database, self.broker, consumers)
        self._threads = [self._gauge.start(self._stopping)]
        eventually(self._gauge.connected, DEADLINE_SECONDS)

    def start_relay(self):
        self._threads += self.relay.start(self._stopping)

    def admin(self, method, *arguments):
        async def call():
            async with self.broker.admin() as admin:
                return await getattr(admin, method)(*arguments)

        return asyncio.run(call())

    def recreate(self, topic, partitions=2, **configs):
        async def replace():
            name = self.broker.named(topic.name)
            async with self.broker.admin() as admin:
                await admin.delete_topics([name])
                await admin.create_topics([NewTopic(name, partitions, 1, topic_configs=configs)])

        asyncio.run(replace())

    def rows(self, table):
        with self.database.transaction() as tx:
            return tx.rows(select(table))

    def await_relay(self):
        def is_idle():
            with self.database.transaction() as tx:
                return not waiting_topics(tx)

        eventually(is_idle, DEADLINE_SECONDS)

    def close(self):
        self._stopping.set()
        for runner in self.runners:
            runner.stop()
        for thread in self._threads:
            thread.join()

    def emit(self, *names, revision=1):
        with self.database.transaction() as tx:
            tx.emit(ARTICLES, [ArticleChanged(article_id=name, revision=revision) for name in names])

    def produce(self, topic, *values, compression=None, **message):
        """As another program would."""

        async def send():
            await self.broker.create_topics([topic])
            async with self.broker.producer(compression_type=compression) as producer:
                for value in values:
                    await producer.send_and_wait(self.broker.named(topic.name), value, **message)

        asyncio.run(send())

    def backlogs(self):
        return self._gauge.backlogs()

    def settle(self):
        eventually(lambda: not any(each.events for each in self.backlogs().values()), DEADLINE_SECONDS)

    def tallies(self):
        with self.database.transaction() as tx:
            rows = tx.rows(select(sequences).where(sequences.c.name.startswith("tally:")))
        return {name.removeprefix("tally:"): value for name, value in rows}

    def letters(self):
        with self.database.transaction() as tx:
            return tx.rows(select(dead_letters).order_by(dead_letters.c.id))
