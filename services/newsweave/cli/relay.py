"""The cluster's own service: it publishes the outbox, watches lag, and serves the operations routes."""

from collections.abc import Callable
from functools import partial

from newsweave.api import operations
from newsweave.cli.services import build_services, declared_topics, housekeeping
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.lag import LagMonitor
from newsweave.runtime.kafka.relay import Relay
from newsweave.runtime.llm_status import cluster_state
from newsweave.runtime.service import Context, Service, Task
from newsweave.storage.vector_index import repair

LAG_SECONDS = 2
REPAIR_SECONDS = 300


def build_relay(context: Context, broker: Broker, leads: Callable[[], bool]) -> Service:
    settings, database = context.settings, context.database
    services = build_services(context)
    consumers = [each for service in services.values() for each in service.consumers]
    monitor = LagMonitor(database, broker, consumers)

    def start() -> None:
        Relay(database, broker, declared_topics(services), consumers, leads).start(context.stopping)
        monitor.start(context.stopping)

    tasks = [Task("Storing the backlog", monitor.publish, LAG_SECONDS, single=True)]
    if settings.qdrant_url:
        tasks.append(
            Task("Repairing the index", partial(repair, context.index, database), REPAIR_SECONDS, single=True)
        )
    health = operations.Health(
        monitor.connected,
        monitor.backlogs,
        lambda: cluster_state(database) if settings.llm_enabled else "off",
    )
    tasks.append(Task("Measuring", partial(operations.measure, database, health), LAG_SECONDS))
    return Service(
        tasks=tasks, chores=housekeeping(settings), prepare=start, routes=operations.routes(database, health)
    )
