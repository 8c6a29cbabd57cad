"""Requests that arrive together share one transaction, and so one wait for the disk."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from newsweave.config.errors import Unavailable
from newsweave.storage.database import Database
from newsweave.storage.transaction import Transaction

Item = TypeVar("Item")


class GroupCommit(Generic[Item]):
    """A group is whatever came while the one before was being written, so nothing waits for company."""

    def __init__(self, database: Database, write: Callable[[Transaction, Sequence[Item]], object]) -> None:
        self._database = database
        self._write = write
        self._guard = threading.Lock()
        self._waiting: dict[Future[None], Item] = {}
        self._writer = ThreadPoolExecutor(1, "acceptance")

    async def accept(self, item: Item) -> None:
        """Returns once the item is durable. Raises `Unavailable`, or what `write` raises on it alone."""
        written: Future[None] = Future()
        with self._guard:
            if not self._waiting:
                self._writer.submit(self._commit_waiting)
            self._waiting[written] = item
        await asyncio.wrap_future(written)

    def _commit_waiting(self) -> None:
        with self._guard:
            waiting, self._waiting = self._waiting, {}
        self._commit({each: item for each, item in waiting.items() if each.set_running_or_notify_cancel()})

    def _commit(self, group: dict[Future[None], Item]) -> None:
        try:
            with self._database.acceptance() as tx:
                self._write(tx, list(group.values()))
        except Exception as error:
            for written, item in group.items():
                if len(group) == 1 or isinstance(error, Unavailable):
                    written.set_exception(error)
                else:
                    self._commit({written: item})
        else:
            for written in group:
                written.set_result(None)
