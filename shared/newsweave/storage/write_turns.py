"""SQLite has one writer at a time. Its own way to wait is to sleep and try again, so threads queue here."""

import threading

from sqlalchemy import Connection

from newsweave.config.errors import Unavailable

WAIT_SECONDS = 30


class WriteTurn:
    """One transaction's. It is taken at the first write, and held until the commit."""

    def __init__(self, writing: threading.Lock, stopped: threading.Event, *, synced: bool) -> None:
        self._writing = writing
        self._stopped = stopped
        self._synchronous = "FULL" if synced else "NORMAL"
        self._held = False

    def take(self, connection: Connection) -> None:
        if self._held or connection.dialect.name != "sqlite":
            return
        if connection.info.get("synchronous", "FULL") != self._synchronous:
            connection.connection.cursor().execute(f"PRAGMA synchronous={self._synchronous}")
            connection.info["synchronous"] = self._synchronous
        self._held = self._writing.acquire(timeout=WAIT_SECONDS)
        if not self._held:
            raise Unavailable("The database is unavailable: another write has held it for too long")
        if self._stopped.is_set():
            raise Unavailable("The database is unavailable: Newsweave is stopping")

    def __enter__(self) -> "WriteTurn":
        return self

    def __exit__(self, *_: object) -> None:
        if self._held:
            self._writing.release()
