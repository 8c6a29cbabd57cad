"""What is known of a reader. Only profiles writes it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import bindparam, select

from newsweave.schemas.fields import digest
from newsweave.storage.tables.profiles import erased_readers, history, interests
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import Vectors, from_bytes, to_bytes

Origin = Literal["stated", "llm"]
RECENT_CLICKS = 50
# How much a click counts beside the one after it.
CLICK_DECAY = 0.9

_HISTORY = (
    select(history.c.article_id, history.c.time, history.c.clicks)
    .where(history.c.reader_id == bindparam("reader_id"))
    .order_by(history.c.time.desc(), history.c.article_id)
)
_INTERESTS = select(interests).where(interests.c.reader_id == bindparam("reader_id"))


@dataclass(frozen=True)
class Visit:
    article_id: str
    time: float
    clicks: int


@dataclass(frozen=True)
class Interests:
    phrases: list[str]
    vectors: Vectors


@dataclass(frozen=True)
class Reader:
    history: list[Visit]
    interests: dict[Origin, Interests]

    @property
    def recent_ids(self) -> list[str]:
        return [visit.article_id for visit in self.history[:RECENT_CLICKS]]

    def phrases(self, origin: Origin) -> list[str]:
        return self.interests[origin].phrases if origin in self.interests else []


def load_reader(tx: Transaction, reader_id: str) -> Reader:
    """An unknown reader is an empty one. The history is newest first."""
    key = {"reader_id": reader_id}
    return Reader(
        [Visit(*row) for row in tx.rows(_HISTORY, key)],
        {
            row.origin: Interests(row.phrases, from_bytes(row.vectors).reshape(len(row.phrases), -1))
            for row in tx.rows(_INTERESTS, key)
            if row.phrases
        },
    )


def save_interests(tx: Transaction, reader_id: str, origin: Origin, saved: Interests) -> None:
    row = {"phrases": saved.phrases, "vectors": to_bytes(saved.vectors), "time": tx.now}
    tx.upsert(interests, [{"reader_id": reader_id, "origin": origin} | row])


def erasure_times(tx: Transaction, reader_ids: Collection[str]) -> dict[str, float]:
    """When each of the readers was last erased. Nothing from before then may be stored again."""
    readers = {digest(each): each for each in reader_ids}
    rows = tx.rows(select(erased_readers).where(erased_readers.c.digest.in_(readers)))
    return {readers[row.digest]: row.time for row in rows}
