import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import OperationalError

from newsweave.config.errors import Unavailable
from newsweave.storage.transaction import Transaction

Clock = Callable[[], float]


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
        except OperationalError as error:
            raise Unavailable(f"The database is unavailable: {error.orig}") from error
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
