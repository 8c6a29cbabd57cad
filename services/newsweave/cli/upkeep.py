"""One-off work on the stores."""

import asyncio
from contextlib import closing

from sqlalchemy import select

from newsweave.cli.backends import open_cluster, open_store, patiently
from newsweave.cli.embedded import open_context
from newsweave.cli.services import build_services, declared_topics, load_encoder
from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings
from newsweave.embedding.switching import stage_vectors, switch_encoder
from newsweave.runtime.kafka.broker import Broker
from newsweave.storage.compaction import rewrite, truncate_log
from newsweave.storage.encoders import stored_encoder
from newsweave.storage.schema import check_format, migrate
from newsweave.storage.vector_index import rebuild
from newsweave.storage.write_turns import WAIT_SECONDS


def migrate_cluster(settings: Settings, *, with_topics: bool = True) -> None:
    broker = Broker(settings)
    with open_cluster(settings) as context:

        def migrate_tables() -> None:
            with context.database.transaction() as tx:
                tx.value(select(1))
            migrate(context.database.engine)

        patiently("Migration", migrate_tables)
        if with_topics:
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


def compact_store(settings: Settings) -> None:
    with closing(open_store(settings)) as database:
        rewrite(database)
        if database.is_embedded and not truncate_log(database, WAIT_SECONDS):
            raise Unavailable("Another program is reading the database. Run this again when it has finished.")


def stage_encoder(settings: Settings) -> None:
    database = open_store(settings)
    with database.transaction() as tx:
        if stored_encoder(tx) == settings.encoder_model:
            raise SetupError(
                f"{settings.encoder_model} is in use already. Set NEWSWEAVE_ENCODER_MODEL to the new one."
            )
    stage_vectors(database, load_encoder(settings))


def switch_to_encoder(settings: Settings) -> None:
    database = open_store(settings)
    if settings.database_url:
        switch_encoder(database, load_encoder(settings))
        if settings.qdrant_url:
            reindex_cluster(settings)
    else:
        with open_context(settings):  # It switches under the folder's lock, as every start does.
            pass
