"""Stories that a reader wants to hear of, whether or not they are in the feed."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel
from sqlalchemy import select

from newsweave.api.access import READ
from newsweave.api.parameters import ReaderId
from newsweave.config.settings import Settings
from newsweave.events.readers import ReaderErased
from newsweave.runtime.service import Batch, Context
from newsweave.schemas.fields import Id
from newsweave.storage.mutes import load_mutes
from newsweave.storage.stories import former_ids, resolve_stories, resolve_story
from newsweave.storage.tables.delivery import follows
from newsweave.storage.transaction import Transaction

MAX_FOLLOWED = 200


class Followed(BaseModel):
    story_ids: list[str]


def followed_stories(tx: Transaction, reader_id: str) -> list[str]:
    """By today's ids, since stories merge."""
    followed = tx.column(select(follows.c.story_id).where(follows.c.reader_id == reader_id))
    return sorted(set(resolve_stories(tx, followed).values())) if followed else []


def erase(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    for event in batch.events:
        tx.execute(
            follows.delete().where(follows.c.reader_id == event.reader_id, follows.c.time <= event.time)
        )


def expire(settings: Settings, tx: Transaction) -> None:
    tx.execute(follows.delete().where(follows.c.time < tx.now - settings.reader_seconds))


def routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/v1/readers/{reader_id:path}/follows", tags=["delivery"], dependencies=[READ])
    database = context.database

    @router.get("")
    def list_followed(reader_id: ReaderId) -> Followed:
        with database.transaction() as tx:
            return Followed(story_ids=followed_stories(tx, reader_id))

    @router.put("/{story_id}", status_code=204)
    def follow(reader_id: ReaderId, story_id: Id) -> None:
        """The story's narrative events then arrive in the reader's stream."""
        with database.transaction() as tx:
            story_id = resolve_story(tx, story_id)
            if not context.catalog.stories([story_id], load_mutes(tx, reader_id)):
                raise HTTPException(404, "No such story")
            if len({*followed_stories(tx, reader_id), story_id}) > MAX_FOLLOWED:
                raise HTTPException(409, f"A reader can follow {MAX_FOLLOWED} stories")
            tx.upsert(follows, [{"reader_id": reader_id, "story_id": story_id, "time": tx.now}])

    @router.delete("/{story_id}", status_code=204)
    def unfollow(reader_id: ReaderId, story_id: Id) -> None:
        with database.transaction() as tx:
            today = resolve_story(tx, story_id)
            its_ids = [today, *former_ids(tx, [today])]
            tx.execute(
                follows.delete().where(follows.c.reader_id == reader_id, follows.c.story_id.in_(its_ids))
            )

    return router
