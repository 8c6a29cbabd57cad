"""Connects a process to a cluster's PostgreSQL and Qdrant, and a command to either kind of database."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from newsweave.cli.services import load_encoder
from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings
from newsweave.embedding.service import claim_encoder
from newsweave.runtime.loops import Backoff
from newsweave.runtime.metrics import INDEXED
from newsweave.runtime.service import Context
from newsweave.schemas.fields import digest
from newsweave.storage.catalog import Catalog
from newsweave.storage.database import DATABASE_FILE, Database, postgresql_engine, sqlite_engine
from newsweave.storage.encoders import stored_encoder
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.schema import check_format, migrate
from newsweave.storage.tables.embedding import encoders
from newsweave.storage.vector_index import VectorIndex

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder

log = logging.getLogger(__name__)


class _OnFirstUse:
    """Stands in for something costly, so that only the services that use it load it."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load
        self._loading = threading.Lock()
        self._loaded: Any = None

    def __getattr__(self, name: str) -> Any:
        with self._loading:
            if self._loaded is None:
                self._loaded = self._load()
        return getattr(self._loaded, name)


def open_database(settings: Settings) -> Database:
    if not settings.database_url:
        raise SetupError("Set NEWSWEAVE_DATABASE_URL to postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    return Database(postgresql_engine(settings.database_url.get_secret_value(), settings.database_pool_size))


def has_database(settings: Settings) -> bool:
    return bool(settings.database_url) or (settings.data_dir / DATABASE_FILE).exists()


def open_store(settings: Settings, *, may_start: bool = False) -> Database:
    """The cluster's database if one is set, or else the data folder's. The system may be running."""
    folder = settings.data_dir
    database = (
        open_database(settings) if settings.database_url else Database(sqlite_engine(folder / DATABASE_FILE))
    )
    if not has_database(settings):
        if not may_start:
            raise SetupError(f"There is no Newsweave data in {folder}. Give its folder with --data-dir.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        migrate(database.engine)
    check_format(database)
    return database


@contextmanager
def open_cluster(settings: Settings) -> Iterator[Context]:
    """Connects to nothing until it is used. Raises `SetupError`."""
    database = open_database(settings)
    with ExitStack() as stack:
        stack.callback(database.engine.dispose)
        own = OwnIndex(database)
        index = _OnFirstUse(partial(_open_index, settings, database, own, stack))
        encoder = _OnFirstUse(partial(_claimed_encoder, settings, database))
        yield Context(
            settings, database, Catalog(database), own, cast(VectorIndex, index), cast("Encoder", encoder)
        )


def patiently(name: str, step: Callable[[], object]) -> None:
    """Waits for servers that are still starting."""
    backoff = Backoff(name)
    while True:
        try:
            step()
            return
        except Unavailable as error:
            time.sleep(backoff.after(error))


def _open_index(settings: Settings, database: Database, own: OwnIndex, stack: ExitStack) -> VectorIndex:
    index: VectorIndex = own
    if settings.qdrant_url:
        from newsweave.storage.qdrant_index import QdrantIndex, qdrant_client

        with database.transaction() as tx:
            encoder = stored_encoder(tx) or settings.encoder_model
        # Two encoders' vectors must never meet in one collection.
        index = QdrantIndex(
            qdrant_client(settings), f"{settings.qdrant_collection}-{digest(encoder, size=4)}"
        )
    stack.callback(index.close)

    def count() -> float:
        with suppress(Unavailable):
            return index.count()
        return float("nan")

    INDEXED.labels("qdrant" if settings.qdrant_url else "own").set_function(count)
    return index


def _claimed_encoder(settings: Settings, database: Database) -> "Encoder":
    with database.transaction() as tx:
        tx.exclude_replicas(encoders.name)
        claim_encoder(tx, settings.encoder_model)
    log.info("Loading %s", settings.encoder_model)
    return load_encoder(settings)
