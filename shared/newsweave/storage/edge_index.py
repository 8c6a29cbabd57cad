"""The vector index in Qdrant Edge, inside this process."""

import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

import qdrant_edge as edge

from newsweave.storage.vector_index import Period, Point, View, point_id
from newsweave.storage.vectors import Vectors


class EdgeIndex:
    """Searches exactly: Edge builds HNSW only in `optimize()`, which holds the GIL for seconds."""

    def __init__(self, folder: Path) -> None:
        """Starts empty, since a shard left by a crash may disagree with SQL. See `rebuild`."""
        shutil.rmtree(folder, ignore_errors=True)
        self._folder = folder
        self._lock = threading.Lock()
        self._shard: edge.EdgeShard | None = None
        self._article_ids: set[str] = set()

    def upsert(self, points: Sequence[Point]) -> None:
        if not points:
            return
        converted = [
            edge.Point(
                point_id(point.article_id),
                {"semantic": point.semantic.tolist(), "theme": point.theme.tolist()},
                {"article_id": point.article_id, "published_at": point.published_at},
            )
            for point in points
        ]
        with self._lock:
            self._shard = self._shard or self._create(len(points[0].semantic))
            self._shard.update(edge.UpdateOperation.upsert_points(converted))
            self._article_ids.update(point.article_id for point in points)

    def delete(self, article_ids: Sequence[str]) -> None:
        with self._lock:
            if self._shard and article_ids:
                self._shard.update(
                    edge.UpdateOperation.delete_points([point_id(each) for each in article_ids])
                )
                self._article_ids.difference_update(article_ids)

    def nearest(self, view: View, vector: Vectors, limit: int, during: Period | None = None) -> list[str]:
        period = None
        if during:
            within = edge.RangeFloat(gte=during[0], lte=during[1])
            period = edge.Filter(must=[edge.FieldCondition("published_at", range=within)])
        query = edge.Query.Nearest(vector.tolist(), using=view)
        request = edge.QueryRequest(limit, query=query, filter=period, with_payload=True)
        with self._lock:
            hits = self._shard.query(request) if self._shard and limit else []
        return [hit.payload["article_id"] for hit in hits if hit.payload]

    def article_ids(self) -> set[str]:
        with self._lock:
            return set(self._article_ids)

    def count(self) -> int:
        with self._lock:
            return self._shard.count(edge.CountRequest(exact=True)) if self._shard else 0

    def close(self) -> None:
        with self._lock:
            if self._shard:
                self._shard.close()

    def _create(self, dimensions: int) -> edge.EdgeShard:
        view = edge.EdgeVectorParams(dimensions, edge.Distance.Dot)
        shard = edge.EdgeShard.create(str(self._folder), edge.EdgeConfig({"semantic": view, "theme": view}))
        shard.update(edge.UpdateOperation.create_field_index("published_at", edge.PayloadSchemaType.Float))
        return shard
