"""One-off work on a cluster's stores."""

import asyncio

from sqlalchemy import select

from newsweave.cli.backends import open_cluster, patiently
from newsweave.cli.services import build_services, declared_topics
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.runtime.kafka.broker import Broker
from newsweave.storage.schema import check_format, migrate
from newsweave.storage.vector_index import rebuild


def migrate_cluster(settings: Settings) -> None:
    broker = Broker(settings)
    with open_cluster(settings) as context:

        def migrate_tables() -> None:
            with context.database.transaction() as tx:
                tx.value(select(1))
            migrate(context.database.engine)

        patiently("Migration", migrate_tables)
        topics = declared_topics(build_services(context))
        patiently("Creating topics", lambda: asyncio.run(broker.create_topics(topics)))


def reindex_cluster(settings: Settings) -> int:
    if not settings.qdrant_url:
        raise SetupError(
            "Set NEWSWEAVE_QDRANT_URL. Without it, each process rebuilds its own index as it starts."
        )
    with open_cluster(settings) as context:
        check_format(context.database)
        return rebuild(context.index, context.database)
