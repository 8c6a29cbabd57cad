"""Where tombstones are found: in a database, and in the log that a data folder keeps beside it."""

import logging
import os
import secrets
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import select, text

from newsweave.events.tombstones import (
    EMBARGOED,
    TOMBSTONES,
    WITHDRAWN,
    ArticleTombstone,
    EmbargoTombstone,
    ReaderTombstone,
    Tombstone,
)
from newsweave.storage.changes import read_marks
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.profiles import erased_readers
from newsweave.storage.tables.runtime import outbox, sequences
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
LOG_FILE = "tombstones-{}.jsonl"
_STORE = "store"
_RESTORED = "restored_at"
_ANNOUNCED = "tombstones:announced"


def store_id(tx: Transaction) -> int | None:
    """A random number that a data folder shares with its backups, and with no other folder."""
    return read_marks(tx).get(_STORE)


def assign_store_id(tx: Transaction) -> int:
    return store_id(tx) or tx.advance(_STORE, 1 + secrets.randbits(48))


def note_restore(tx: Transaction) -> None:
    tx.upsert(sequences, [{"name": _RESTORED, "value": ceil(tx.now)}])


def restored_at(tx: Transaction) -> float:
    """0 if the database was never restored."""
    return read_marks(tx).get(_RESTORED, 0)


def stored_tombstones(tx: Transaction) -> Iterator[Tombstone]:
    """The database may be an earlier release's, and lack some columns."""
    present = {name for row in tx.rows(text("SELECT * FROM articles LIMIT 1")) for name in row._fields}
    columns = [articles.c[name] for name in ArticleTombstone.model_fields if name in present]
    query = select(*columns, articles.c.received_at.label("time"))
    for row in tx.rows(query.where(articles.c.status.in_(WITHDRAWN))):
        yield ArticleTombstone(**row._asdict())
    held = select(*articles.c["document", "received_at", "revision", "fingerprints"])
    for row in tx.rows(held.where(articles.c.status == EMBARGOED, articles.c.revision > 1)):
        yield EmbargoTombstone.of(row._asdict())
    for mark, time in tx.rows(select(erased_readers.c.digest, erased_readers.c.time)):
        yield ReaderTombstone(id=mark, time=time)
    for payload in tx.column(select(outbox.c.payload).where(outbox.c.topic == TOMBSTONES.name)):
        yield TOMBSTONES.decode("", payload)


def announce_earlier_tombstones(tx: Transaction) -> None:
    """Once, for those that the first release stored without an event."""
    if not tx.advance(_ANNOUNCED, 0):
        tx.emit(TOMBSTONES, list(stored_tombstones(tx)))
        tx.advance(_ANNOUNCED)


def append_to_log(file: Path, tombstones: Sequence[Tombstone]) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file.open("ab") as out:
        # The break comes first, so that a line which a crash cut short does not spoil the next.
        out.write("".join(f"\n{TOMBSTONES.encode(each)}" for each in tombstones).encode())
        out.flush()
        os.fsync(out.fileno())


def read_log(file: Path) -> Iterator[Tombstone]:
    for number, line in enumerate(file.read_bytes().splitlines(), start=1):
        try:
            if line:
                yield TOMBSTONES.schema.validate_json(line)
        except ValidationError:
            log.warning("Line %d of %s is damaged, and was skipped.", number, file)
