"""The vector index on a Qdrant server, shared by every replica."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.storage.vector_index import Point, Probe, point_id

TIMEOUT_SECONDS = 10
SCROLL = 5_000


def qdrant_client(settings: Settings) -> QdrantClient:
    key = settings.qdrant_api_key.get_secret_value() if settings.qdrant_api_key else None
    return QdrantClient(settings.qdrant_url, api_key=key, timeout=TIMEOUT_SECONDS, check_compatibility=False)


class QdrantIndex:
    """The first write creates the collection, unless the operator has. Until then it reads as empty."""

    def __init__(self, client: QdrantClient, collection: str) -> None:
        self._client = client
        self._collection = collection
        self._known_to_exist = False

    def upsert(self, points: Sequence[Point]) -> None:
        if not points:
            return
        converted = [
            models.PointStruct(
                id=point_id(point.article_id),
                vector={"semantic": point.semantic.tolist()},
                payload={"article_id": point.article_id, "published_at": point.published_at},
            )
            for point in points
        ]
        with self._outages():
            if not self._exists():
                self._create(len(points[0].semantic))
            self._client.upsert(self._collection, converted, wait=True)

    def delete(self, article_ids: Sequence[str]) -> None:
        with self._outages():
            if article_ids and self._exists():
                chosen = models.PointIdsList(points=[point_id(each) for each in article_ids])
                self._client.delete(self._collection, chosen, wait=True)

    def nearest(self, probes: Sequence[Probe], limit: int) -> list[list[str]]:
        with self._outages():
            if not (probes and limit and self._exists()):
                return [[] for _ in probes]
            requests = [_request(probe, limit) for probe in probes]
            answers = self._client.query_batch_points(self._collection, requests)
        return [[hit.payload["article_id"] for hit in each.points if hit.payload] for each in answers]

    def article_ids(self) -> set[str]:
        found: set[str] = set()
        with self._outages():
            more, offset = self._exists(), None
            while more:
                page, offset = self._client.scroll(self._collection, limit=SCROLL, offset=offset)
                found.update(point.payload["article_id"] for point in page if point.payload)
                more = offset is not None
        return found

    def count(self) -> int:
        with self._outages():
            return self._client.count(self._collection).count if self._exists() else 0

    def close(self) -> None:
        self._client.close()

    def _exists(self) -> bool:
        """Also adds the payload index if it is missing: strict mode refuses a filter without one."""
        if not self._known_to_exist and self._client.collection_exists(self._collection):
            if "published_at" not in self._client.get_collection(self._collection).payload_schema:
                self._client.create_payload_index(
                    self._collection, "published_at", models.PayloadSchemaType.FLOAT, wait=True
                )
            self._known_to_exist = True
        return self._known_to_exist

    def _create(self, dimensions: int) -> None:
        view = models.VectorParams(size=dimensions, distance=models.Distance.DOT)
        self._client.create_collection(self._collection, {"semantic": view})
        self._exists()

    @contextmanager
    def _outages(self) -> Iterator[None]:
        """No refusal is one article's fault, since every point has the same shape."""
        try:
            yield
        except UnexpectedResponse as error:
            # The collection or its payload index may have gone.
            self._known_to_exist &= error.status_code not in (HTTPStatus.NOT_FOUND, HTTPStatus.BAD_REQUEST)
            detail = error.content[:200].decode(errors="replace")
            raise Unavailable(f"Qdrant answered {error.status_code}: {detail}") from error
        except (ApiException, QdrantException) as error:
            raise Unavailable(f"Qdrant is unavailable: {error}") from error


def _request(probe: Probe, limit: int) -> models.QueryRequest:
    period = None
    if probe.during:
        within = models.Range(gte=probe.during[0], lte=probe.during[1])
        period = models.Filter(must=[models.FieldCondition(key="published_at", range=within)])
    return models.QueryRequest(
        query=probe.vector.tolist(), using="semantic", filter=period, limit=limit, with_payload=True
    )
