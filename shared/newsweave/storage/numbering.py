"""Keeps a restored database from giving clients a number that they have already seen.

What was given out after the backup may be unknown, so the numbers jump to the clock, which they cannot
have outrun: a narrative would have to average a revision a second, or all of them 1,000 events a second.
"""

import json
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from newsweave.storage.changes import read_marks
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.delivery import notices
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.transaction import Transaction

# Counted from 2025, a revision fits the 31 bits that clients were promised until 2093.
_EPOCH = 1_735_689_600
_FIRST_REVISION = "narratives:first_revision"
_FLOOR = Prepared(select(sequences.c.value).where(sequences.c.name == _FIRST_REVISION))
AT_ONCE = 1_000


class Numbers(NamedTuple):
    """The highest that a database has given out."""

    event: int
    revision: int


def first_revision(tx: Transaction) -> int:
    """Of a new narrative: 1 until the database is restored."""
    [(revision,)] = tx.run(_FLOOR) or [(1,)]
    return int(revision)


def highest_numbers(tx: Transaction) -> Numbers:
    # Extracts are served under the next revision before they are stored.
    stored = tx.value(select(func.max(narratives.c.revision))) or 0
    return Numbers(read_marks(tx).get(notices.name, 0), max(stored + 1, first_revision(tx)))


def skip_numbers(tx: Transaction, *given_out: Numbers) -> Numbers:
    """Moves past the clock and all that is known to be `given_out`. Streams and webhooks then resync."""
    clock = Numbers(int(tx.now * 1_000), int(tx.now) - _EPOCH)
    past = Numbers(*(max(each) + 1 for each in zip(clock, highest_numbers(tx), *given_out, strict=True)))
    tx.upsert(
        sequences,
        [{"name": notices.name, "value": past.event}, {"name": _FIRST_REVISION, "value": past.revision}],
    )
    tx.execute(notices.delete())
    behind = select(narratives.c.id, narratives.c.document).order_by(narratives.c.id).limit(AT_ONCE)
    last = ""
    while page := tx.rows(behind.where(narratives.c.id > last)):
        rows = [
            {"key": key, "document": text and json.dumps(json.loads(text) | {"revision": past.revision})}
            for key, text in page
        ]
        tx.write(
            narratives.update().where(narratives.c.id == bindparam("key")).values(revision=past.revision),
            rows,
        )
        last = page[-1].id
    return past
