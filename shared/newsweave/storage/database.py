import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from newsweave.config.errors import SetupError, Unavailable, Unstorable
from newsweave.storage.transaction import Emitted, Transaction
from newsweave.storage.write_turns import WriteTurn

Clock = Callable[[], float]
DATABASE_FILE = "newsweave.db"
# SQLSTATEs that fault the server and not the data: a standby after a failover, a lost grant, a
# missing table or column.
_SERVER_FAULTS = {"25006", "42501", "42P01", "42703"}
_LIMIT_EXCEEDED = "54"
# SQLite reports a quota, or a limit on a file's size, as a failed write.
_NO_ROOM = {"53100", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"}
_DISK_FULL = "Nothing was stored, since the database's disk is full or cannot be written: {}"
# Both ends notice a dead peer within half a minute, which frees the locks that it held.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
# PostgreSQL's own compression would cost more than all the rest of writing a regular reader's row.
_PREFER_LZ4 = (
    "SELECT set_config(name, 'lz4', false) FROM pg_settings"
    " WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)"
)
_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "secure_delete=ON",
    "cache_size=-8000",
    # In pages of 4 KB. A checkpoint waits for the disk twice, and one large batch fills the default.
    "wal_autocheckpoint=8000",
    f"journal_size_limit={64 * 2**20}",
)
_SEVERAL_HOSTS = re.compile(r"(?P<start>[\w+]+://(?:[^@]*@)?)(?P<hosts>[^/?@]*,[^/?@]*)(?P<rest>[/?][^@]*|)")
_sync = getattr(os, "fdatasync", os.fsync)


class Database:
    def __init__(self, engine: Engine, clock: Clock = time.time) -> None:
        self.engine = engine
        self.clock = clock
        self.on_emit: list[Callable[[dict[str, Emitted]], None]] = []
        self._writing = threading.Lock()
        self._stopped = threading.Event()
        self._driver: Any = engine.dialect.loaded_dbapi
        self.is_embedded = engine.dialect.name == "sqlite"
        self._log = Path(f"{Path(str(engine.url.database)).resolve()}-wal") if self.is_embedded else None

    @contextmanager
    def transaction(self, *, synced: bool = True) -> Iterator[Transaction]:
        """Commits on leaving. Raises `Unavailable` if the database is down, locked or full.

        SQLite does not wait for the disk unless it is `synced`. A power cut may then undo the transaction,
        but only with all that followed it, so this suits work that the outbox would bring again.
        """
        try:
            with (
                WriteTurn(self._writing, self._stopped, synced=synced) as turn,
                self.engine.begin() as connection,
            ):
                transaction = Transaction(connection, self.clock(), partial(turn.take, connection))
                yield transaction
                announced = transaction.emitted_keys.items() if self.on_emit else ()
                emitted = {topic: Emitted(transaction.end_of(topic), keys) for topic, keys in announced}
        except (DBAPIError, self._driver.Error) as error:
            self._explain(error)
            raise
        if emitted:
            for listener in self.on_emit:
                listener(emitted)

    @contextmanager
    def acceptance(self) -> Iterator[Transaction]:
        """A transaction that waits for the disk after its commit, while consumers and writers go on."""
        with self.transaction(synced=False) as transaction:
            yield transaction
        if self._log:
            try:
                # A commit is durable once the write-ahead log is. SQLite holds no lock on that file.
                with self._log.open("r+b", buffering=0) as log:
                    _sync(log.fileno())
            except OSError as error:
                raise Unavailable(f"The database is unavailable: {error.strerror}") from error

    @contextmanager
    def exclusively(self) -> Iterator[Connection]:
        """For upkeep that cannot run in a transaction. On SQLite, writers wait meanwhile."""
        try:
            with self._writing, self.engine.connect() as connection:
                if self.is_embedded:
                    yield connection  # Its driver begins no transaction before a write.
                else:
                    yield connection.execution_options(isolation_level="AUTOCOMMIT")
        except DBAPIError as error:
            self._explain(error)
            raise

    def refuse_writes(self) -> None:
        """From now on SQLite's writers get `Unavailable`, such as an LLM job that outlasts a stop."""
        self._stopped.set()

    def close(self) -> None:
        self.engine.dispose()

    def _explain(self, error: Any) -> None:
        """Raises the errors that callers act on. A prepared statement's is the driver's own, unwrapped."""
        fault, driver = getattr(error, "orig", error), self._driver
        state = getattr(fault, "sqlstate", None) or ""
        cause = str(fault).partition("\n")[0]
        if isinstance(fault, driver.DataError) or state.startswith(_LIMIT_EXCEEDED):
            raise Unstorable(cause) from error
        if (state or getattr(fault, "sqlite_errorname", "")) in _NO_ROOM:
            raise Unavailable(_DISK_FULL.format(cause)) from error
        down = isinstance(fault, driver.OperationalError | driver.InterfaceError)
        if down or getattr(error, "connection_invalidated", False) or state in _SERVER_FAULTS:
            raise Unavailable(f"The database is unavailable: {cause}") from error


def sqlite_engine(file: Path) -> Engine:
    # The driver begins a transaction at the first write, which gives PostgreSQL's READ COMMITTED.
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"isolation_level": "IMMEDIATE", "timeout": 30, "cached_statements": 512},
        pool_size=16,
        # Each length of an IN list is a statement of tens of KB, and for hours their caches would fill.
        pool_recycle=300,
        pool_use_lifo=True,
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def postgresql_url(text: str) -> URL:
    """Raises `SetupError`, which never repeats the URL: it may hold a password."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        if several := _SEVERAL_HOSTS.fullmatch(text):
            # SQLAlchemy takes several hosts only in the query.
            hosts = conninfo_to_dict(f"postgresql://{several['hosts']}")
            url = make_url(several["start"] + several["rest"])
            url = url.update_query_dict({name: str(value) for name, value in hosts.items()})
        else:
            url = make_url(text)
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise ValueError
        if "," in str(libpq_options(url).get("host")) and "target_session_attrs" not in url.query:
            # The first host that answers may be a standby.
            url = url.update_query_dict({"target_session_attrs": "read-write"})
    except (ArgumentError, ValueError, ProgrammingError):
        raise SetupError(
            "Setting database_url: write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
        ) from None
    return url.set(drivername="postgresql")


def libpq_options(url: URL) -> dict[str, Any]:
    return dict(url.set(drivername="postgresql+psycopg").get_dialect()().create_connect_args(url)[1])


def postgresql_engine(text: str, pool_size: int = 8) -> Engine:
    from psycopg.adapt import Loader

    class NumberLoader(Loader):
        """A sum of integers is an integer, as on SQLite, and not a Decimal."""

        def load(self, data: Any) -> float:
            text = bytes(data)
            return int(text) if text.lstrip(b"-").isdigit() else float(text)

    url = postgresql_url(text).set(drivername="postgresql+psycopg")
    defaults = {
        "connect_timeout": 5,
        "tcp_user_timeout": 30_000,
        "application_name": "newsweave",
        **_KEEPALIVES,
    }
    engine = create_engine(
        url,
        connect_args={name: value for name, value in defaults.items() if name not in url.query},
        isolation_level="READ COMMITTED",
        pool_size=pool_size,
        max_overflow=-1,  # Transactions nest, so a bounded pool could deadlock.
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.adapters.register_loader("numeric", NumberLoader)
        connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
        # A process that hangs must not hold its locks for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '15min'")
        connection.execute(_PREFER_LZ4)
        connection.commit()

    return engine
