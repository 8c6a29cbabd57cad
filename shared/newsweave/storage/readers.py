"""What is known of a reader. Only profiles writes it."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from sqlalchemy import Text, bindparam, cast, null, select

from newsweave.schemas.fields import digest
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.profiles import erased_readers, interests, readers
from newsweave.storage.trails import Trail
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import Vectors, from_bytes, to_bytes

Origin = Literal["stated", "llm"]
RECENT_CLICKS = 50
# How much a click counts beside the one after it.
CLICK_DECAY = 0.9

_READER = Prepared(
    select(readers.c.visits, readers.c.lists, null())
    .where(readers.c.reader_id == bindparam("reader_id"))
    .union_all(
        select(interests.c.origin, cast(interests.c.phrases, Text), interests.c.vectors).where(
            interests.c.reader_id == bindparam("reader_id")
        )
    )
)
_TRAILS = Prepared(
    select(readers.c.reader_id, readers.c.visits, readers.c.lists).where(among(readers.c.reader_id, "ids"))
)
_ERASED = Prepared(select(erased_readers).where(among(erased_readers.c.digest, "digests")))


@dataclass(frozen=True)
class Interests:
    phrases: list[str]
    vectors: Vectors


@dataclass(frozen=True)
class Reader:
    """The articles clicked, and the lists shown with their times. Both are newest first."""

    click_times: Mapping[str, float]
    interests: dict[Origin, Interests]
    shown: Sequence[tuple[float, Sequence[str]]] = ()

    @property
    def recent_ids(self) -> list[str]:
        return list(islice(self.click_times, RECENT_CLICKS))

    def phrases(self, origin: Origin) -> list[str]:
        return self.interests[origin].phrases if origin in self.interests else []


def load_reader(tx: Transaction, reader_id: str) -> Reader:
    """An unknown reader is an empty one."""
    return load_reader_and_trail(tx, reader_id)[0]


def load_reader_and_trail(tx: Transaction, reader_id: str) -> tuple[Reader, Trail]:
    trail, saved = Trail(), {}
    for first, second, vectors in tx.run(_READER, reader_id=reader_id):
        if vectors is None:
            trail = Trail(first, second)
        elif phrases := json.loads(second):
            saved[first] = Interests(phrases, from_bytes(vectors).reshape(len(phrases), -1))
    return Reader(trail.click_times(), saved, trail.shown()), trail


def load_trails(tx: Transaction, reader_ids: Collection[str]) -> dict[str, Trail]:
    """Of the readers who have one."""
    return {reader_id: Trail(visits, lists) for reader_id, visits, lists in tx.run(_TRAILS, ids=reader_ids)}


def save_interests(tx: Transaction, reader_id: str, origin: Origin, saved: Interests) -> None:
    row = {"phrases": saved.phrases, "vectors": to_bytes(saved.vectors), "time": tx.now}
    tx.upsert(interests, [{"reader_id": reader_id, "origin": origin} | row])


def erasure_times(tx: Transaction, reader_ids: Iterable[str]) -> dict[str, float]:
    """When each of the readers was last erased. Nothing from before then may be stored again."""
    by_digest = {digest(each): each for each in reader_ids}
    return {by_digest[mark]: time for mark, time in tx.run(_ERASED, digests=by_digest)}
