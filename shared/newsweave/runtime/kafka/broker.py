"""How Kafka is reached, and what Newsweave's topics and groups are called there."""

import asyncio
import ssl
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import (
    InvalidReplicationFactorError,
    KafkaConnectionError,
    KafkaError,
    TopicAlreadyExistsError,
    for_code,
)

from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.events.topic import Topic
from newsweave.runtime.kafka.protocol import KafkaUnavailable
from newsweave.runtime.loops import start_loop

REQUEST_SECONDS = 15
CLOSE_SECONDS = 3
# Kafka's default limit on a batch is a little over this.
MAX_BATCH_BYTES = 1_000_000
USUAL_REPLICAS = 3
MIN_IN_SYNC = "min.insync.replicas"


class Broker:
    def __init__(self, settings: Settings) -> None:
        """Connects to nothing yet. Raises `SetupError`."""
        if not settings.kafka_servers:
            raise SetupError("Set NEWSWEAVE_KAFKA_SERVERS to the brokers' addresses.")
        self.settings = settings
        self.servers = [server.strip() for server in settings.kafka_servers.split(",")]
        self.tls = _tls_context(settings) if settings.kafka_tls else None
        transport = "SSL" if self.tls else "PLAINTEXT"
        self._options = {
            "bootstrap_servers": self.servers,
            "client_id": "newsweave",
            "request_timeout_ms": REQUEST_SECONDS * 1000,
            "metadata_max_age_ms": 30_000,
            "ssl_context": self.tls,
            "security_protocol": f"SASL_{transport}" if settings.kafka_password else transport,
        }
        if settings.kafka_password:
            self._options |= {
                "sasl_mechanism": settings.kafka_sasl_mechanism,
                "sasl_plain_username": settings.kafka_username,
                "sasl_plain_password": settings.kafka_password.get_secret_value(),
            }

    def named(self, name: str) -> str:
        """A topic's or a consumer's name in Kafka."""
        return f"{self.settings.kafka_prefix}.{name}"

    @asynccontextmanager
    async def consumer(self, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
        client = AIOKafkaConsumer(
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            **self._options | options,
        )
        async with _started(client.start, client.stop):
            yield client

    @asynccontextmanager
    async def producer(self, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
        client = AIOKafkaProducer(acks="all", max_batch_size=MAX_BATCH_BYTES, **self._options | options)
        async with _started(client.start, client.stop):
            yield client

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        client = AIOKafkaAdminClient(**self._options)
        async with _started(client.start, client.close):
            yield client

    async def create_topics(self, topics: Iterable[Topic[Any]]) -> None:
        """Leaves a topic that exists as it is, so an operator may make their own."""
        given = self.settings.kafka_replicas
        async with self.admin() as admin:
            existing = await admin.list_topics()
            missing = {topic.name: topic for topic in topics if self.named(topic.name) not in existing}
            # Only the controller knows of a broker that is down, and it will give that one replicas too.
            for replicas in [given] if given else range(USUAL_REPLICAS, 0, -1):
                new = [self.new_topic(topic, replicas) for topic in missing.values()]
                outcomes = (await admin.create_topics(new)).topic_errors if new else []
                failures = [each for each in outcomes if each[1] not in (0, TopicAlreadyExistsError.errno)]
                if all(code != InvalidReplicationFactorError.errno for _, code, _ in failures):
                    break
        for name, code, message in failures:
            raise SetupError(f"Kafka will not create the topic {name}: {message or for_code(code)}")

    def new_topic(self, topic: Topic[Any], replicas: int) -> NewTopic:
        retention = int(self.settings.kafka_retention_days * 86_400_000)
        settings = {
            "cleanup.policy": "compact,delete" if topic.compacted else "delete",
            "retention.ms": str(retention if topic.expires else -1),
            # Only a closed segment is deleted, and erased readers' events must not linger.
            "segment.ms": str(min(retention, 86_400_000)),
            MIN_IN_SYNC: str(min_in_sync(replicas)),
        }
        return NewTopic(
            self.named(topic.name), self.settings.kafka_partitions, replicas, topic_configs=settings
        )


def min_in_sync(replicas: int) -> int:
    """All but one must confirm a write."""
    return max(1, replicas - 1)


def start_async(
    name: str, run: Callable[[], Coroutine[Any, Any, None]], stopping: threading.Event
) -> threading.Thread:
    """Gives `run` a thread and an event loop, and starts it afresh whenever it fails."""

    def step() -> None:
        try:
            asyncio.run(run())
        except asyncio.CancelledError as error:
            # The client lets one escape if it is closed while it retries, which would end the thread.
            raise KafkaUnavailable("Kafka is unavailable: its client gave up.") from error

    return start_loop(name, step, stopping)


@asynccontextmanager
async def _started(
    start: Callable[[], Awaitable[None]], stop: Callable[[], Awaitable[None]]
) -> AsyncIterator[None]:
    try:
        await asyncio.wait_for(start(), 2 * REQUEST_SECONDS)
        yield
    except KafkaConnectionError as error:
        # The client reports a refused login or certificate in the same words as a broker that is down.
        raise KafkaUnavailable(
            f"{error}. Kafka is down, or the address, password or certificate is wrong."
        ) from error
    except (KafkaError, TimeoutError, ConnectionError) as error:
        raise KafkaUnavailable(f"Kafka is unavailable: {error!r}") from error
    finally:
        # A client waits without end to say goodbye to a broker that is down.
        with suppress(KafkaError, TimeoutError):
            await asyncio.wait_for(stop(), CLOSE_SECONDS)


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_certificate_file:
            context.load_cert_chain(settings.kafka_certificate_file, settings.kafka_key_file)
    except OSError as error:
        raise SetupError(f"Cannot load Kafka's certificate files: {error}") from None
    return context
