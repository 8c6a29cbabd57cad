"""Nearest-neighbour search in Qdrant Edge, over a projection of the vectors kept in SQL."""

import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import UUID

import qdrant_edge as edge
from sqlalchemy import select

from newsweave.schemas.fields import digest
from newsweave.storage.database import Database
from newsweave.storage.tables.embedding import vectors
from newsweave.storage.tables.relations import placements
from newsweave.storage.vectors import Vectors, from_bytes

View = Literal["semantic", "theme"]
Period = tuple[float, float]


@dataclass(frozen=True)
class Point:
    article_id: str
    published_at: float
    semantic: Vectors
    theme: Vectors


def _point_id(article_id: str) -> str:
    return str(UUID(digest(article_id)))


class VectorIndex:
    """Searches exactly: Edge builds HNSW only in `optimize()`, which holds the GIL for seconds."""

    def __init__(self, folder: Path, dimensions: int) -> None:
        """Starts empty, since a shard left by a crash may disagree with SQL. See `rebuild`."""
        shutil.rmtree(folder, ignore_errors=True)
        view = edge.EdgeVectorParams(dimensions, edge.Distance.Dot)
        self._lock = threading.Lock()
        self._shard = edge.EdgeShard.create(str(folder), edge.EdgeConfig({"semantic": view, "theme": view}))
        self._update(edge.UpdateOperation.create_field_index("published_at", edge.PayloadSchemaType.Float))

    def upsert(self, points: Sequence[Point]) -> None:
        converted = [
            edge.Point(
                _point_id(point.article_id),
                {"semantic": point.semantic.tolist(), "theme": point.theme.tolist()},
                {"article_id": point.article_id, "published_at": point.published_at},
            )
            for point in points
        ]
        self._update(edge.UpdateOperation.upsert_points(converted))

    def delete(self, article_ids: Sequence[str]) -> None:
        self._update(edge.UpdateOperation.delete_points([_point_id(each) for each in article_ids]))

    def nearest(self, view: View, vector: Vectors, limit: int, during: Period | None = None) -> list[str]:
        """Article ids, nearest first."""
        period = None
        if during:
            within = edge.RangeFloat(gte=during[0], lte=during[1])
            period = edge.Filter(must=[edge.FieldCondition("published_at", range=within)])
        query = edge.Query.Nearest(vector.tolist(), using=view)
        with self._lock:
            hits = self._shard.query(edge.QueryRequest(limit, query=query, filter=period, with_payload=True))
        return [hit.payload["article_id"] for hit in hits if hit.payload]

    def close(self) -> None:
        with self._lock:
            self._shard.close()

    def _update(self, operation: edge.UpdateOperation) -> None:
        with self._lock:
            self._shard.update(operation)


def rebuild(index: VectorIndex, database: Database) -> None:
    """Writes every placed article to the index."""
    query = (
        select(vectors.c.article_id, placements.c.published_at, vectors.c.semantic, vectors.c.theme)
        .join(placements, placements.c.article_id == vectors.c.article_id)
        .where(~placements.c.withdrawn)
    )
    with database.engine.connect() as connection:
        for rows in connection.execution_options(yield_per=500).execute(query).partitions():
            index.upsert([Point(row[0], row[1], from_bytes(row[2]), from_bytes(row[3])) for row in rows])
