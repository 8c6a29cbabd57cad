"""Restores a backup, and brings to it the tombstones of whatever has survived."""

import asyncio
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError

from newsweave.cli.backends import open_database
from newsweave.cli.recovery import Survivor, recover, takedowns
from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings
from newsweave.events.tombstones import TOMBSTONES
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.history import read_topic
from newsweave.storage.backup import ClusterDatabase, DataFolder
from newsweave.storage.data_folder import locked
from newsweave.storage.database import DATABASE_FILE, Database, postgresql_engine, sqlite_engine
from newsweave.storage.numbering import highest_numbers
from newsweave.storage.schema import migrate
from newsweave.storage.tombstones import LOG_FILE, read_log, store_id, stored_tombstones

log = logging.getLogger(__name__)
_LOST = (
    "Send again the articles and corrections that came by HTTP after the backup, "
    "and check the editors' blocks and retractions."
)
_UNKNOWN = (
    "WARNING: found no record of the withdrawals, embargoes and erasures made after the backup, so those "
    "articles and readers are back. Before you start, run `newsweave recover --from OLD` if the old data "
    "survives. Otherwise send them again before readers are let in."
)


def restore(
    settings: Settings, store: DataFolder | ClusterDatabase, file: Path | None, old: Sequence[str]
) -> list[str]:
    """Without a `file`, the store has been filled by other means. Returns a report. Raises `SetupError`."""
    # They are read first, so that a mistake leaves the store as it was.
    survivors = [each for place in old for each in _named(place)]
    if isinstance(store, DataFolder):
        return _restore_folder(settings, store, file, survivors)
    survivors += _in_kafka(settings)
    if file:
        store.restore(file)
    with closing(open_database(settings)) as database:
        migrate(database.engine)
        return _recover(database, survivors)


def _restore_folder(
    settings: Settings, store: DataFolder, file: Path | None, survivors: list[Survivor]
) -> list[str]:
    def recover_file(path: Path, origin: Path | None) -> list[str]:
        with closing(Database(sqlite_engine(path))) as database:
            migrate(database.engine)
            with database.transaction() as tx:
                own = store_id(tx)
            folders = filter(None, {origin, settings.tombstone_dir, store.path.resolve()})
            found = [each for folder in sorted(folders) for each in _logs(folder, own)] if own else []
            return _recover(database, [*survivors, *(_database_in(origin, own) if origin else ()), *found])

    if file:
        with store.restoring(file) as (staged, origin):
            return recover_file(staged, origin)
    store.require_data()
    with locked(store.path):
        return recover_file(store.path / DATABASE_FILE, None)


def _recover(database: Database, survivors: Sequence[Survivor]) -> list[str]:
    with database.transaction() as tx:
        return [*recover(tx, survivors), _LOST, *([] if survivors else [_UNKNOWN])]


def _named(place: str) -> list[Survivor]:
    path = Path(place).expanduser()
    if "://" in place:
        found = _in_database("the old database", Database(postgresql_engine(place)))
    elif path.is_file():
        found = [Survivor(str(path), tombstones)] if (tombstones := list(read_log(path))) else []
    else:
        found = [*_database_in(path), *_logs(path)]
    if not found:
        raise SetupError(f"--from: {path} is neither a data folder that can be read nor a log of tombstones.")
    return found


def _logs(folder: Path, store: int | None = None) -> Iterator[Survivor]:
    for file in sorted(folder.glob(LOG_FILE.format(store or "*"))):
        yield Survivor(str(file), list(read_log(file)))


def _database_in(folder: Path, store: int | None = None) -> list[Survivor]:
    file = folder.resolve() / DATABASE_FILE
    if not file.is_file():
        return []
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True))
    try:
        return _in_database(str(file), Database(engine), store)
    except (Unavailable, DBAPIError, sqlite3.Error) as error:
        log.warning("Cannot read %s: %s", file, getattr(error, "orig", error))
        return []


def _in_database(name: str, database: Database, store: int | None = None) -> list[Survivor]:
    """Nothing, if other data than the `store` has taken its place."""
    with closing(database), database.transaction() as tx:
        if store and store_id(tx) != store:
            return []
        return [Survivor(name, list(stored_tombstones(tx)), highest_numbers(tx), takedowns(tx))]


def _in_kafka(settings: Settings) -> list[Survivor]:
    if not settings.kafka_servers:
        return []
    broker = Broker(settings)
    tombstones = asyncio.run(read_topic(broker, TOMBSTONES))
    return [] if tombstones is None else [Survivor(f"the topic {broker.named(TOMBSTONES.name)}", tombstones)]
