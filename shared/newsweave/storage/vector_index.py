"""Nearest-neighbour search over a projection of the vectors kept in SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol
from uuid import UUID

from sqlalchemy import select

from newsweave.schemas.fields import digest
from newsweave.storage.database import Database
from newsweave.storage.roster import Period
from newsweave.storage.tables.embedding import vectors
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import Vectors, from_bytes

PAGE = 500
# The consumer that writes to the index.
WRITER = "relations"

_PLACED = select(placements.c.article_id).where(~placements.c.withdrawn)
_POINTS = _PLACED.add_columns(placements.c.published_at, vectors.c.semantic).join(
    vectors, placements.c.article_id == vectors.c.article_id
)


@dataclass(frozen=True)
class Point:
    article_id: str
    published_at: float
    semantic: Vectors


class Probe(NamedTuple):
    vector: Vectors
    during: Period | None = None


class VectorIndex(Protocol):
    """A write shows in the next search after its placement commits. Any call may raise `Unavailable`."""

    def upsert(self, points: Sequence[Point]) -> None: ...

    def delete(self, article_ids: Sequence[str]) -> None: ...

    def nearest(self, probes: Sequence[Probe], limit: int) -> list[list[str]]:
        """For each probe, article ids, nearest first."""

    def article_ids(self) -> set[str]: ...

    def count(self) -> int: ...

    def close(self) -> None: ...


def point_id(article_id: str) -> str:
    return str(UUID(digest(article_id)))


def placed_ids(tx: Transaction) -> set[str]:
    """The articles that belong in the index."""
    return set(tx.column(_PLACED))


def rebuild(index: VectorIndex, database: Database) -> int:
    """Writes every placed article to the index and removes all else. Returns how many belong there."""
    with database.transaction() as tx:
        placed = placed_ids(tx)
    _copy_points(index, database, placed | index.article_ids())
    return len(placed)


def repair(index: VectorIndex, database: Database) -> None:
    """Writes to the index only what it lacks, and removes what it should not have."""
    with database.transaction() as tx:
        placed = placed_ids(tx)
    _copy_points(index, database, placed ^ index.article_ids())


def _copy_points(index: VectorIndex, database: Database, article_ids: set[str]) -> None:
    """Makes the index agree with SQL on these articles. Its writer waits for each page."""
    remaining = iter(article_ids)
    while page := set(islice(remaining, PAGE)):
        with database.transaction() as tx:
            tx.exclude_replicas(WRITER)
            rows = tx.rows(_POINTS.where(placements.c.article_id.in_(page)))
            index.upsert([Point(row[0], row[1], from_bytes(row[2])) for row in rows])
            index.delete(list(page - {row[0] for row in rows}))
