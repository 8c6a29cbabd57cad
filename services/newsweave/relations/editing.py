"""An editor splits a wrong story, or joins two. The trainer learns from both."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import select

from newsweave.api.access import ADMIN
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.relations.membership import save_merges
from newsweave.relations.placement import new_story_id
from newsweave.runtime.service import Context
from newsweave.schemas.fields import MAX_IDS, Id
from newsweave.storage.stories import resolve_story
from newsweave.storage.tables.relations import placements, story_corrections
from newsweave.storage.transaction import Transaction

RECORDED_ARTICLES = 8


class Split(BaseModel):
    article_ids: Annotated[list[Id], Field(min_length=1, max_length=MAX_IDS)]


class Merge(BaseModel):
    story_id: Id


class Edited(BaseModel):
    story_id: str = Field(description="The story that holds the moved articles.")


def routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["editing"], dependencies=[ADMIN])

    @router.post("/v1/stories/{story_id}/split")
    def split_story(story_id: Id, split: Split) -> Edited:
        """Moves the articles to a new story. The two are never merged again, but by an editor."""
        with context.database.transaction() as tx:
            change = _begin_edit(tx)
            story_id = resolve_story(tx, story_id)
            members, leaving = _members(tx, story_id), set(split.article_ids)
            if not leaving < set(members):
                raise HTTPException(409, "article_ids must name some, but not all, of the story's articles")
            new_id = new_story_id(story_id, change)
            moved = placements.update().values(change=change)
            tx.execute(moved.where(placements.c.story_id == story_id))
            tx.execute(moved.where(placements.c.article_id.in_(leaving)).values(story_id=new_id))
            _record(tx, story_id, new_id, same_story=False)
        return Edited(story_id=new_id)

    @router.post("/v1/stories/{story_id}/merge")
    def merge_story(story_id: Id, merge: Merge) -> Edited:
        """Moves the articles of the story in the body to this one. Its old id still resolves."""
        with context.database.transaction() as tx:
            change = _begin_edit(tx)
            kept, gone = resolve_story(tx, story_id), resolve_story(tx, merge.story_id)
            if kept != gone:
                _record(tx, kept, gone, same_story=True)
                save_merges(tx, {gone: kept}, change)
        return Edited(story_id=kept)

    return router


def _begin_edit(tx: Transaction) -> int:
    """The count of edits tells a batch that was placed meanwhile to start again."""
    change = tx.advance(placements.name)
    tx.advance(story_corrections.name)
    return change


def _members(tx: Transaction, story_id: str) -> Sequence[str]:
    query = select(placements.c.article_id).where(placements.c.story_id == story_id, ~placements.c.withdrawn)
    if members := tx.column(query.order_by(placements.c.published_at.desc())):
        return members
    raise HTTPException(404, "No such story")


def _record(tx: Transaction, first: str, second: str, same_story: bool) -> None:
    pairs = list(product(*(_members(tx, each)[:RECORDED_ARTICLES] for each in (first, second))))
    either = select(placements.c.article_id).where(placements.c.story_id.in_([first, second]))
    columns = story_corrections.c
    # The latest word stands.
    overruled = columns.article_id.in_(either), columns.other_id.in_(either), columns.same_story != same_story
    tx.execute(story_corrections.delete().where(*overruled))
    rows = [{"article_id": a, "other_id": b, "same_story": same_story, "time": tx.now} for a, b in pairs]
    tx.upsert(story_corrections, rows)
    tx.emit(STORIES, [StoryChanged(story_id=first), StoryChanged(story_id=second)])
