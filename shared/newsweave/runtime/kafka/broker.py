"""How Kafka is reached, and what Newsweave's topics and groups are called there."""

import asyncio
import ssl
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaConnectionError, KafkaError, TopicAlreadyExistsError, for_code

from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings
from newsweave.events.topic import Topic
from newsweave.runtime.loops import start_loop

REQUEST_SECONDS = 15
CLOSE_SECONDS = 3
# Kafka's default limit on a batch is a little over this.
MAX_BATCH_BYTES = 1_000_000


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
    async def producer(self) -> AsyncIterator[AIOKafkaProducer]:
        client = AIOKafkaProducer(acks="all", max_batch_size=MAX_BATCH_BYTES, **self._options)
        async with _started(client.start, client.stop):
            yield client

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        client = AIOKafkaAdminClient(**self._options)
        async with _started(client.start, client.close):
            yield client

    async def create_topics(self, topics: Iterable[Topic[Any]], undeclared: Iterable[str] = ()) -> None:
        """Leaves a topic that exists as it is, so an operator may make their own."""
        settings = self.settings
        declared = {topic.name: topic for topic in topics}
        compacted = dict.fromkeys(undeclared, False) | {name: declared[name].compacted for name in declared}
        async with self.admin() as admin:
            existing = await admin.list_topics()
            if not (missing := [name for name in compacted if self.named(name) not in existing]):
                return
            replicas = settings.kafka_replicas or min(3, len((await admin.describe_cluster())["brokers"]))
            retention = int(settings.kafka_retention_days * 86_400_000)
            shared = {
                "retention.ms": str(retention),
                # Only a closed segment is deleted, and erased readers' events must not linger.
                "segment.ms": str(min(retention, 86_400_000)),
                "min.insync.replicas": str(max(1, replicas - 1)),
            }
            new = [
                NewTopic(
                    self.named(name),
                    settings.kafka_partitions,
                    replicas,
                    topic_configs=shared
                    | {"cleanup.policy": "compact,delete" if compacted[name] else "delete"}
                    | ({"retention.ms": "-1"} if name in declared and not declared[name].expires else {}),
                )
                for name in missing
            ]
            for name, code, message in (await admin.create_topics(new)).topic_errors:
                if code not in (0, TopicAlreadyExistsError.errno):
                    raise SetupError(f"Kafka will not create the topic {name}: {message or for_code(code)}")


def start_async(
    name: str, run: Callable[[], Coroutine[Any, Any, None]], stopping: threading.Event
) -> threading.Thread:
    """Gives `run` a thread and an event loop, and starts it afresh whenever it fails."""
    return start_loop(name, lambda: asyncio.run(run()), stopping)


@asynccontextmanager
async def _started(
    start: Callable[[], Awaitable[None]], stop: Callable[[], Awaitable[None]]
) -> AsyncIterator[None]:
    try:
        await asyncio.wait_for(start(), 2 * REQUEST_SECONDS)
        yield
    except KafkaConnectionError as error:
        # The client reports a refused login or certificate in the same words as a broker that is down.
        raise Unavailable(
            f"{error}. Kafka is down, or the address, password or certificate is wrong."
        ) from error
    except (KafkaError, TimeoutError, ConnectionError) as error:
        raise Unavailable(f"Kafka is unavailable: {error!r}") from error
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
