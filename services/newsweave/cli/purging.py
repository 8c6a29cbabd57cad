"""Follows withdrawals and erasures in a data folder, until its files no longer hold what they deleted."""

import logging

from newsweave.config.errors import SetupError, Unavailable
from newsweave.events.tombstones import TOMBSTONES
from newsweave.runtime.commit import committed
from newsweave.runtime.embedded import PARTITION, EmbeddedRunner
from newsweave.storage.changes import read_marks
from newsweave.storage.compaction import file_bytes, rewrite, truncate_log
from newsweave.storage.database import Database
from newsweave.storage.tables.runtime import sequences

log = logging.getLogger(__name__)
PURGE_SECONDS = 10
# A rewrite holds up writers, so it is paced by the file's size, and left to the operator beyond a limit.
PAUSE_SECONDS_PER_MB = 6
MAX_REWRITTEN_MB = 1_000
# Writers wait while the log waits for its readers.
READERS_SECONDS = 0.1
READERS_SECONDS_AT_STOP = 10
_REWRITTEN = "tombstones:rewritten"


class Purger:
    """Progress is the position of the last tombstone that the log, or the whole file, was cleared of."""

    def __init__(self, database: Database, runner: EmbeddedRunner) -> None:
        self._database = database
        self._runner = runner
        self._truncated: int | None = None
        self._rewritten_at = database.clock()

    def step(self) -> None:
        latest, rewritten = self._progress()
        pause = file_bytes(self._database) / 2**20 * PAUSE_SECONDS_PER_MB
        is_due = latest != rewritten and self._database.clock() - self._rewritten_at >= pause
        if latest == self._truncated and not (is_due and self._may_rewrite()):
            return
        if not self._runner.drain():
            return
        self._trim()
        if is_due:
            self._rewrite(latest)
        if truncate_log(self._database, READERS_SECONDS):
            self._truncated = latest

    def finish(self) -> None:
        """Leaves everything in the database's own file. The runner must have stopped."""
        try:
            latest, rewritten = self._progress()
            self._trim()
            if latest != rewritten:
                # Events may still wait, so the next start rewrites again unless none does.
                is_idle = not any(each.events for each in self._runner.backlogs().values())
                self._rewrite(latest if is_idle else rewritten)
        except Unavailable as error:
            log.warning("%s", error)
        self._database.refuse_writes()
        if not truncate_log(self._database, READERS_SECONDS_AT_STOP):
            log.warning("Another program is reading the database, so keep its -wal file with it.")

    def _progress(self) -> tuple[int, int | None]:
        with self._database.transaction() as tx:
            return committed(tx, TOMBSTONES.name, PARTITION), read_marks(tx).get(_REWRITTEN)

    def _trim(self) -> None:
        with self._database.transaction() as tx:
            self._runner.trim(tx)

    def _may_rewrite(self) -> bool:
        return file_bytes(self._database) <= MAX_REWRITTEN_MB * 2**20

    def _rewrite(self, position: int | None) -> None:
        if not self._may_rewrite():
            return
        self._rewritten_at = self._database.clock()
        try:
            rewrite(self._database)
        except SetupError as error:
            log.warning("%s", error)
            return
        if position is not None:
            with self._database.transaction() as tx:
                tx.upsert(sequences, [{"name": _REWRITTEN, "value": position}])
