"""Chooses one of a service's replicas, by a PostgreSQL lock that lasts as long as its connection."""

import threading

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

from newsweave.storage.transaction import lock_number


class Leadership:
    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._take = select(func.pg_try_advisory_lock(lock_number(f"leader:{name}")))
        self._guard = threading.Lock()
        self._connection: Connection | None = None
        self._held = False

    def leads(self) -> bool:
        """Takes the lead if it is free. False while the database is down."""
        with self._guard:
            try:
                if self._connection is None:
                    self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                self._held = bool(self._connection.scalar(select(1) if self._held else self._take))
            except DBAPIError:
                self._disconnect()
            return self._held

    def _disconnect(self) -> None:
        if self._connection is not None:
            # Back in the pool, the connection would keep the lock.
            self._connection.invalidate()
            self._connection.close()
        self._connection, self._held = None, False
