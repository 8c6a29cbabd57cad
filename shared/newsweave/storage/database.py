import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, InterfaceError, OperationalError

from newsweave.config.errors import SetupError, Unavailable, Unstorable
from newsweave.storage.transaction import Transaction

Clock = Callable[[], float]
DATABASE_FILE = "newsweave.db"
# SQLSTATEs that fault the server and not the data: a standby after a failover, a lost grant, a
# missing table or column.
_SERVER_FAULTS = {"25006", "42501", "42P01", "42703"}
_LIMIT_EXCEEDED = "54"
# Both ends notice a dead peer within half a minute, which frees the locks that it held.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}


class Database:
    def __init__(self, engine: Engine, clock: Clock = time.time) -> None:
        self.engine = engine
        self.clock = clock
        self.on_emit: list[Callable[[set[str]], None]] = []

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Commits on leaving. Raises `Unavailable` if the database is down, locked or full."""
        try:
            with self.engine.begin() as connection:
                transaction = Transaction(connection, self.clock())
                yield transaction
        except DBAPIError as error:
            state = getattr(error.orig, "sqlstate", None) or ""
            cause = str(error.orig).partition("\n")[0]
            if isinstance(error, DataError) or state.startswith(_LIMIT_EXCEEDED):
                raise Unstorable(cause) from error
            down = isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated
            if down or state in _SERVER_FAULTS:
                raise Unavailable(f"The database is unavailable: {cause}") from error
            raise
        if transaction.emitted:
            for listener in self.on_emit:
                listener(transaction.emitted)


def sqlite_engine(file: Path) -> Engine:
    # The driver begins a transaction at the first write, which gives PostgreSQL's READ COMMITTED.
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"isolation_level": "IMMEDIATE", "timeout": 30},
        pool_size=16,
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def postgresql_url(text: str) -> URL:
    """Raises `SetupError`, which never repeats the URL: it may hold a password."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise SetupError("Setting database_url: write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE")
    return url.set(drivername="postgresql")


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
        connection.commit()

    return engine
