"""Narratives and stories, for reading."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field
from sqlalchemy import select

from newsweave.api.viewer import Viewer
from newsweave.fusion.assembly import citation
from newsweave.fusion.current import narratives_for, references_now, retracted_stories, successor
from newsweave.fusion.references import distinct_reports, focal_articles, story_of
from newsweave.fusion.timeline import developments
from newsweave.fusion.whats_new import reading_of
from newsweave.runtime.service import Context
from newsweave.schemas.fields import Id
from newsweave.schemas.narrative import Citation, Development, Narrative
from newsweave.storage.mutes import load_mutes
from newsweave.storage.readers import load_reader
from newsweave.storage.stories import resolve_story
from newsweave.storage.tables.narratives import narratives


class Story(BaseModel):
    id: str = Field(description="Differs from the id asked for if that story was merged into this one.")
    articles: list[Citation] = Field(description="At most 64 of the latest, newest first.")
    reports: int = Field(description="How many these are, when syndicated copies count as one.")
    narrative_ids: list[str]
    timeline: list[Development]


def routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["narratives"])
    catalog = context.catalog

    @router.get("/v1/narratives/{narrative_id}")
    def get_narrative(
        narrative_id: Id,
        viewer: Viewer,
        reader_id: Annotated[Id | None, Query(description="Gives only what is new to this reader.")] = None,
    ) -> Narrative:
        """The latest revision, or its successor if the story was merged. 410 if it was retracted."""
        with context.database.transaction() as tx:
            key, mutes = successor(tx, catalog, narrative_id) or narrative_id, load_mutes(tx, viewer)
            if current := narratives_for(tx, catalog, {key}, mutes).get(key):
                story_id = current.narrative.story_id
                story = catalog.stories([story_id], mutes).get(story_id) if reader_id else None
                if (
                    reader_id
                    and story
                    and (reading := reading_of(load_reader(tx, reader_id), story, catalog))
                ):
                    return reading.retold(current.narrative, current.references)
                return current.narrative
            was_told = tx.rows(select(narratives.c.id).where(narratives.c.id == key))
            # What a reader has only muted was not retracted.
            if story_of(key) in retracted_stories(tx) or (was_told and not references_now(catalog, {key})):
                raise HTTPException(410, "This narrative was retracted")
        raise HTTPException(404, "No such narrative")

    @router.get("/v1/stories/{story_id}")
    def get_story(story_id: Id, viewer: Viewer) -> Story:
        """A story's articles, narratives and timeline. The id of a merged story still works."""
        with context.database.transaction() as tx:
            story_id, retracted = resolve_story(tx, story_id), retracted_stories(tx)
            mutes = load_mutes(tx, viewer)
        if not (story := catalog.stories([story_id], mutes).get(story_id)):
            raise HTTPException(404, "No such story")
        return Story(
            id=story_id,
            articles=list(map(citation, story)),
            reports=len(distinct_reports(story)),
            narrative_ids=[] if story_id in retracted else list(focal_articles(story)),
            timeline=[Development(text=text, citation=citation(each)) for each, text in developments(story)],
        )

    return router
