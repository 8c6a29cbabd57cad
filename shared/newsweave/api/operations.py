"""Routes about the running system itself."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import func, select

from newsweave.api.access import ADMIN, READ
from newsweave.config.errors import Unavailable
from newsweave.runtime.backlog import Backlog
from newsweave.runtime.dead_letters import redrive
from newsweave.runtime.jobs import most_wanted_wait
from newsweave.runtime.llm_status import written_share
from newsweave.runtime.metrics import HELD_DEAD_LETTERS, LAG, LLM_WAIT, OLDEST, WRITTEN_SHARE
from newsweave.schemas.fields import MAX_IDS, WHOLE, Id
from newsweave.storage.census import Census
from newsweave.storage.database import Database
from newsweave.storage.tables.narratives import analyses
from newsweave.storage.tables.runtime import dead_letters, jobs


@dataclass(frozen=True)
class Health:
    """How a runner reports on itself."""

    ready: Callable[[], bool]
    backlogs: Callable[[], dict[str, Backlog]]
    llm: Callable[[], str]


class Status(BaseModel):
    ready: bool
    articles: int = Field(description="Stored and not withdrawn.")
    stories: int
    unanalysed: int = Field(description="Articles whose cards are still only their headlines.")
    lag: dict[str, int] = Field(description="Events waiting for each consumer.")
    llm: str
    llm_jobs: int
    llm_wait_seconds: float = Field(description="How long the most wanted narrative has waited for the LLM.")
    written_share: float | None = Field(description="Of the cards shown in the last hour; null if none was.")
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


class Redrive(BaseModel):
    """The letters that meet every condition given."""

    model_config = ConfigDict(extra="forbid")

    ids: Annotated[list[Annotated[int, Field(ge=0, lt=2**53), WHOLE]], Field(max_length=MAX_IDS)] | None = (
        None
    )
    consumer: Id | None = None


class Redriven(BaseModel):
    redriven: int


def probes(is_ready: Callable[[], bool], before_scrape: Callable[[], object] = lambda: None) -> APIRouter:
    """What every process answers about itself."""
    router = APIRouter(tags=["operations"])

    @router.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/readyz")
    async def ready() -> dict[str, str]:
        """503 until the sources given at the start are recommendable. Never depends on the LLM."""
        if not is_ready():
            raise HTTPException(503, "Not ready", {"Retry-After": "1"})
        return {"status": "ok"}

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        # The process's own metrics matter most when the database is down, and requests hold every thread.
        with suppress(Unavailable):
            await asyncio.to_thread(before_scrape)
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return router


def measure(database: Database, health: Health) -> None:
    """Sets the gauges that describe the whole system."""
    for consumer, backlog in health.backlogs().items():
        LAG.labels(consumer).set(backlog.events)
        OLDEST.labels(consumer).set(backlog.oldest_seconds)
    with database.transaction() as tx:
        LLM_WAIT.set(most_wanted_wait(tx))
        WRITTEN_SHARE.set(math.nan if (share := written_share(tx)) is None else share)
        HELD_DEAD_LETTERS.set(tx.value(select(func.count()).select_from(dead_letters)))


def routes(database: Database, health: Health) -> APIRouter:
    router = APIRouter(tags=["operations"])
    census = Census()

    @router.get("/v1/status", dependencies=[READ])
    def status() -> Status:
        lag, count = {name: each.events for name, each in health.backlogs().items()}, select(func.count())
        with database.transaction() as tx:
            counts = census.take(tx, is_busy=any(lag.values()))
            return Status(
                ready=health.ready(),
                articles=counts.articles,
                stories=counts.stories,
                unanalysed=tx.value(count.where(analyses.c.priority.is_not(None))),
                lag=lag,
                llm=health.llm(),
                llm_jobs=tx.value(count.select_from(jobs)),
                llm_wait_seconds=round(most_wanted_wait(tx), 1),
                written_share=written_share(tx),
                dead_letters=tx.value(count.select_from(dead_letters)),
            )

    @router.get("/v1/dead-letters", dependencies=[ADMIN])
    def list_dead_letters(
        after: Annotated[int, Query(ge=0, lt=2**53)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
    ) -> DeadLetters:
        """Events and jobs that failed, oldest first, each with its reason."""
        query = select(dead_letters).where(dead_letters.c.id > after).order_by(dead_letters.c.id).limit(limit)
        with database.transaction() as tx:
            return DeadLetters(items=[DeadLetter(**row._asdict()) for row in tx.rows(query)])

    @router.post("/v1/dead-letters/redrive", dependencies=[ADMIN])
    def redrive_dead_letters(chosen: Redrive) -> Redriven:
        """Gives letters back to the consumers that failed on them. One that fails again is listed anew."""
        conditions = [dead_letters.c.id.in_(chosen.ids)] if chosen.ids is not None else []
        by_consumer = [dead_letters.c.consumer == chosen.consumer] if chosen.consumer else []
        with database.transaction() as tx:
            return Redriven(redriven=redrive(tx, *conditions, *by_consumer))

    return router
