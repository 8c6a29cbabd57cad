"""Routes about the running system itself."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from newsweave.api.access import ADMIN, READ
from newsweave.runtime.metrics import LAG
from newsweave.storage.database import Database
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.relations import placements
from newsweave.storage.tables.runtime import dead_letters, jobs


@dataclass(frozen=True)
class Health:
    """How a runner reports on itself."""

    ready: Callable[[], bool]
    lag: Callable[[], dict[str, int]]
    llm: Callable[[], str]


class Status(BaseModel):
    ready: bool
    articles: int = Field(description="Stored and not withdrawn.")
    stories: int
    lag: dict[str, int] = Field(description="Events waiting for each consumer.")
    llm: str
    llm_jobs: int
    dead_letters: int


class DeadLetter(BaseModel):
    id: int
    consumer: str
    topic: str
    key: str
    payload: str
    reason: str
    time: datetime


class DeadLetters(BaseModel):
    items: list[DeadLetter]


def routes(database: Database, health: Health) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/readyz")
    async def ready() -> dict[str, str]:
        """503 until the sources given at the start are recommendable. Never depends on the LLM."""
        if not health.ready():
            raise HTTPException(503, "Still loading", {"Retry-After": "1"})
        return {"status": "ok"}

    @router.get("/metrics", response_class=Response)
    def metrics() -> Response:
        for consumer, waiting in health.lag().items():
            LAG.labels(consumer).set(waiting)
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @router.get("/v1/status", dependencies=[READ])
    def status() -> Status:
        count = select(func.count())
        with database.transaction() as tx:
            return Status(
                ready=health.ready(),
                articles=tx.value(count.where(articles.c.status == "usable")),
                stories=tx.value(
                    select(func.count(placements.c.story_id.distinct())).where(~placements.c.withdrawn)
                ),
                lag=health.lag(),
                llm=health.llm(),
                llm_jobs=tx.value(count.select_from(jobs)),
                dead_letters=tx.value(count.select_from(dead_letters)),
            )

    @router.get("/v1/dead-letters", dependencies=[ADMIN])
    def list_dead_letters(
        after: Annotated[int, Query(ge=0, lt=2**63)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
    ) -> DeadLetters:
        """Events and jobs that failed, oldest first, each with its reason."""
        query = select(dead_letters).where(dead_letters.c.id > after).order_by(dead_letters.c.id).limit(limit)
        with database.transaction() as tx:
            return DeadLetters(items=[DeadLetter(**row._asdict()) for row in tx.rows(query)])

    return router
