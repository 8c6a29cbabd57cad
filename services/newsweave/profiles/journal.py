"""The log of interactions: the ranker learns from it, and by it a repeated one is known."""

from collections.abc import Collection, Sequence
from hashlib import blake2b
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select

from newsweave.events.readers import Interacted
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.profiles import interactions
from newsweave.storage.transaction import Transaction

# An erased reader's marks are filed under this, where nothing ties them to the reader or to each other.
NOBODY = 0
BLANK = dict.fromkeys(("reader_id", "time", "kind", "request_id", "article_ids"))

_OF_READER = interactions.c.reader == bindparam("number")
_AMONG_MARKS = among(interactions.c.mark, "marks")
_MARKED = Prepared(select(interactions.c.mark).where(_OF_READER, _AMONG_MARKS))
_BLANK = Prepared(interactions.update().where(_OF_READER, _AMONG_MARKS).values(BLANK))


def log_new(tx: Transaction, events: Sequence[Interacted], erased: Collection[str]) -> list[Interacted]:
    """Returns the events that were not in the log, in order. The `erased` readers have been erased before."""
    first = _by_mark(events)
    if returning := [mark for mark, event in first.items() if event.reader_id in erased]:
        for (mark,) in tx.run(_MARKED, number=NOBODY, marks=returning):
            del first[mark]
    rows = [
        {
            "reader": _number(event.reader_id),
            "mark": mark,
            "received_at": tx.now,
            "reader_id": event.reader_id,
            "time": event.time,
            "kind": event.type,
            "request_id": event.request_id,
            "article_ids": "\t".join(event.article_ids),
        }
        for mark, event in first.items()
    ]
    new = set(tx.insert_new(interactions, rows, "mark"))
    return [event for mark, event in first.items() if mark in new]


def mark_new(tx: Transaction, events: Sequence[Interacted]) -> list[Interacted]:
    """Like `log_new`, for events from before their reader's erasure, of which only a mark may be kept."""
    first = _by_mark(events)
    rows = [{"reader": NOBODY, "mark": mark, "received_at": tx.now} for mark in first]
    return [first[mark] for mark in tx.insert_new(interactions, rows, "mark")]


def blank(tx: Transaction, reader_id: str, events: Sequence[Interacted]) -> None:
    """Keeps only the marks of these events."""
    tx.run(_BLANK, number=_number(reader_id), marks=_by_mark(events))


def disown(tx: Transaction, reader_id: str) -> None:
    """Keeps only the marks of all the reader's events, so that sending them again restores nothing."""
    removed = interactions.delete().where(of_reader(reader_id))
    marks = tx.rows(removed.returning(interactions.c.mark, interactions.c.received_at))
    tx.insert_new(interactions, [{"reader": NOBODY, **row._asdict()} for row in marks], "mark")


def of_reader(reader_id: str) -> ColumnElement[Any]:
    return interactions.c.reader == _number(reader_id)


def _by_mark(events: Sequence[Interacted]) -> dict[int, Interacted]:
    first: dict[int, Interacted] = {}
    for event in events:
        first.setdefault(_number(f"{event.reader_id}\t{event.id}"), event)
    return first


def _number(text: str) -> int:
    """Small keys keep the log's index small."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
