"""What an editor can see and do."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from newsweave.api.access import ADMIN
from newsweave.fusion.current import current_narratives, references_now, retracted_stories
from newsweave.fusion.references import story_of
from newsweave.narratives.audit import AuditEntry, trail
from newsweave.narratives.revisions import Cause, revise, revise_stories
from newsweave.narratives.stops import MAX_STOPS, Scope, Stop, StopOrder, clear_stop, set_stop, stops
from newsweave.runtime.service import Context
from newsweave.schemas.fields import Id, Label, instant
from newsweave.schemas.narrative import Narrative
from newsweave.storage.stories import former_ids, resolve_story
from newsweave.storage.tables.narratives import demand, narratives, retractions

Limit = Annotated[int, Query(ge=1, le=200)]


class Listed(BaseModel):
    id: str
    story_id: str
    updated_at: datetime
    readers: int = Field(description="How many were shown it in the last week.")
    retracted_by_editor: bool
    narrative: Narrative | None = Field(description="Null if it is retracted or merged.")


class Listing(BaseModel):
    items: list[Listed]


class Trail(BaseModel):
    items: Sequence[AuditEntry]


class StopList(BaseModel):
    items: list[Stop]


class Retraction(BaseModel):
    reason: Label = ""


def narrative_routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["editing"], dependencies=[ADMIN])
    database, catalog = context.database, context.catalog

    @router.get("/v1/narratives")
    def list_narratives(
        limit: Limit = 50,
        offset: Annotated[int, Query(ge=0, le=100_000)] = 0,
        method: Literal["extractive", "generated"] | None = None,
    ) -> Listing:
        """Narratives that readers have been shown, the latest changed first."""
        readers = select(func.count()).where(demand.c.narrative_id == narratives.c.id).scalar_subquery()
        query = select(narratives.c.id, narratives.c.story_id, narratives.c.updated_at, readers)
        if method:
            query = query.where(narratives.c.method == method)
        query = query.order_by(narratives.c.updated_at.desc(), narratives.c.id).limit(limit).offset(offset)
        with database.transaction() as tx:
            rows, retracted = tx.rows(query), retracted_stories(tx)
            current = current_narratives(tx, references_now(catalog, {row.id for row in rows}))
        items = [
            Listed(
                id=key,
                story_id=story_id,
                updated_at=instant(updated_at),
                readers=count,
                retracted_by_editor=story_id in retracted,
                narrative=current[key].narrative if key in current else None,
            )
            for key, story_id, updated_at, count in rows
        ]
        return Listing(items=items)

    @router.get("/v1/narratives/{narrative_id}/audit")
    def audit_narrative(narrative_id: Id, limit: Limit = 50) -> Trail:
        """Each revision of the last 30 days, newest first, with rejected sentences beside their evidence."""
        with database.transaction() as tx:
            if not tx.rows(select(narratives.c.id).where(narratives.c.id == narrative_id)):
                raise HTTPException(404, "No reader has been shown such a narrative")
            return Trail(items=trail(tx, narrative_id, limit))

    @router.put("/v1/narratives/{narrative_id}/retraction", status_code=204)
    def retract_narrative(narrative_id: Id, retraction: Retraction | None = None) -> None:
        """Takes it and its story's other narratives out of every feed at once, until this is deleted."""
        reason = retraction.reason if retraction else ""
        with database.transaction() as tx:
            tx.lock(narratives.name)
            story_id = resolve_story(tx, story_of(narrative_id))
            if not catalog.all_members([story_id]):
                raise HTTPException(404, "No such narrative")
            # A narrative that a reader has only just been shown is not stored yet, and needs its event too.
            revise(tx, catalog, [narrative_id], Cause("An editor asked for it.", notify=False))
            tx.upsert(retractions, [{"story_id": story_id, "reason": reason, "time": tx.now}])
            revise_stories(tx, catalog, [story_id], Cause(f"An editor retracted it. {reason}".strip()))

    @router.delete("/v1/narratives/{narrative_id}/retraction", status_code=204)
    def restore_narrative(narrative_id: Id) -> None:
        """Serves the story's narratives again, written afresh from today's sources."""
        with database.transaction() as tx:
            story_id = resolve_story(tx, story_of(narrative_id))
            ids = [story_id, *former_ids(tx, [story_id])]
            if not tx.execute(retractions.delete().where(retractions.c.story_id.in_(ids))):
                raise HTTPException(404, "No editor has retracted such a narrative")
            revise_stories(tx, catalog, [story_id], Cause("An editor restored it."))

    return router


def stop_routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["editing"], dependencies=[ADMIN])

    @router.get("/v1/generation-stops")
    def list_stops() -> StopList:
        with context.database.transaction() as tx:
            return StopList(items=stops(tx))

    @router.put("/v1/generation-stops", status_code=204)
    def stop_generation(order: StopOrder) -> None:
        """From this answer on, every narrative that the order covers is served as extracts."""
        if (order.scope == "all") == bool(order.value):
            raise HTTPException(409, "Give a value for a story, a source or a category, and none for all")
        with context.database.transaction() as tx:
            if order.scope != "all" and len(stops(tx)) >= MAX_STOPS:
                raise HTTPException(409, f"There are {MAX_STOPS} stops already; clear some first")
            set_stop(tx, context.catalog, order)

    @router.delete("/v1/generation-stops", status_code=204)
    def resume_generation(scope: Scope, value: Label = "") -> None:
        with context.database.transaction() as tx:
            if not clear_stop(tx, scope, value):
                raise HTTPException(404, "No such stop")

    return router
