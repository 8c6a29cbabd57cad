"""The services by name, and the work that belongs to the runtime itself."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from newsweave.config.settings import Settings
from newsweave.events.topic import Topic
from newsweave.runtime import dead_letters, jobs, llm_status
from newsweave.runtime.service import Chore, Context, Service

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder

# Routes match in this order. Relations comes before ingest, whose article id would swallow "/related".
SERVICES = (
    "themes",
    "embedding",
    "relations",
    "ingest",
    "profiles",
    "ranking",
    "narratives",
    "delivery",
    "trainer",
)
RELAY = "relay"


def build_service(name: str, context: Context) -> Service:
    service: Service = import_module(f"newsweave.{name}.service").build(context)
    return service


def build_services(context: Context) -> dict[str, Service]:
    return {name: build_service(name, context) for name in SERVICES}


def declared_topics(services: dict[str, Service]) -> list[Topic[Any]]:
    read = [consumer.topic for service in services.values() for consumer in service.consumers]
    written = [topic for service in services.values() for topic in service.publishes]
    return list({topic.name: topic for topic in read + written}.values())


def housekeeping(settings: Settings) -> list[Chore]:
    return [
        Chore(60, jobs.expire),
        Chore(60, llm_status.expire),
        Chore(60, partial(dead_letters.expire, settings)),
    ]


def load_encoder(settings: Settings) -> "Encoder":
    from newsweave.models.encoder import Encoder

    return Encoder(settings.encoder_model)
