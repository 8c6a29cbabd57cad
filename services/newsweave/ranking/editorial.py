"""The routes by which editors pin and block."""

from datetime import datetime
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Path
from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import select

from newsweave.api.access import ADMIN
from newsweave.api.problems import Refusal
from newsweave.config.durations import DAY
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.runtime.service import Context
from newsweave.schemas.fields import MAX_ID, Instant, instant
from newsweave.storage.changes import read_marks
from newsweave.storage.editorial_rules import Blocks, rules_in_force
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.tables.ranking import editorial_rules as rules
from newsweave.storage.transaction import Transaction

MOST = {"pin": 20, "block": 10_000}
PIN_SECONDS = DAY
Target = Literal["article", "story", "source"]
Value = Annotated[str, Path(min_length=1, max_length=MAX_ID, pattern=r"^[^\x00-\x1f]*$")]
_TOLD = Prepared(select(narratives.c.story_id).where(among(narratives.c.story_id, "ids")))


def _not_a_number(value: object) -> object:
    if not isinstance(value, str) or "-" not in value[1:]:
        raise ValueError("write a time such as 2030-01-31T18:00:00Z")
    return value


class Term(BaseModel):
    expires_at: Annotated[Instant, BeforeValidator(_not_a_number)] | None = Field(
        None, description="If not given, a day for a pin and never for a block."
    )


class Rule(BaseModel):
    action: Literal["pin", "block"]
    target: Target
    value: str
    created_at: datetime
    expires_at: datetime | None


class Editorial(BaseModel):
    items: list[Rule] = Field(description="The rules in force, newest first.")


def routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/v1/editorial", tags=["editorial"], dependencies=[ADMIN])

    def put(action: str, target: Target, value: str, term: Term | None) -> Editorial:
        with context.database.transaction() as tx:
            default = tx.now + PIN_SECONDS if action == "pin" else None
            expires_at = term.expires_at.timestamp() if term and term.expires_at else default
            if expires_at is not None and expires_at <= tx.now:
                raise Refusal(409, "expires_at: is in the past", field="expires_at")
            stories = _stories_under(context, tx, _named(action, target, value))
            tx.advance(rules.name)
            tx.upsert(rules, [_key(action, target, value) | {"created_at": tx.now, "expires_at": expires_at}])
            if sum(each.action == action for each in rules_in_force(tx)) > MOST[action]:
                raise Refusal(409, f"There can be at most {MOST[action]} {action}s. Clear one first.")
            _announce(tx, stories)
            return Editorial(items=_in_force(tx))

    def clear(action: str, target: Target, value: str) -> Editorial:
        with context.database.transaction() as tx:
            stories = _stories_under(context, tx, _named(action, target, value))
            tx.advance(rules.name)
            tx.execute(rules.delete().filter_by(**_key(action, target, value)))
            _announce(tx, stories)
            return Editorial(items=_in_force(tx))

    @router.get("")
    def list_rules() -> Editorial:
        with context.database.transaction() as tx:
            return Editorial(items=_in_force(tx))

    @router.put("/pins/{article_id:path}")
    def pin(article_id: Value, term: Term | None = None) -> Editorial:
        """The article leads the feed of every reader who has neither read nor muted it."""
        with context.database.transaction() as tx:
            # An editor may pin an article ahead of its embargo's end.
            if tx.value(select(articles.c.status).filter_by(id=article_id)) not in ("usable", "embargoed"):
                raise Refusal(404, "No such article")
        return put("pin", "article", article_id, term)

    @router.delete("/pins/{article_id:path}")
    def unpin(article_id: Value) -> Editorial:
        return clear("pin", "article", article_id)

    @router.put("/blocks/{target}/{value:path}")
    def block(target: Target, value: Value, term: Term | None = None) -> Editorial:
        """Nothing shows or quotes it, even if it is pinned. It need not have arrived yet."""
        return put("block", target, value, term)

    @router.delete("/blocks/{target}/{value:path}")
    def unblock(target: Target, value: Value) -> Editorial:
        return clear("block", target, value)

    return router


def expire(context: Context, tx: Transaction) -> None:
    """A rule lapses by itself. This tells the narratives that a block had changed."""
    is_over = rules.c.expires_at <= tx.now
    if lapsed := tx.rows(select(rules).where(is_over)):
        stories = _stories_under(context, tx, Blocks.of(lapsed))
        tx.execute(rules.delete().where(is_over))
        _announce(tx, stories)


def _named(action: str, target: Target, value: str) -> Blocks:
    return Blocks.of([(action, target, _key(action, target, value)["value"])])


def _stories_under(context: Context, tx: Transaction, blocks: Blocks) -> set[str]:
    """Those with an article that the blocks cover, and a narrative that a reader has been shown."""
    if blocks == Blocks():
        return set()
    blocks = blocks.after_merges(tx)
    with context.own_index.roster(tx, read_marks(tx)) as roster:
        members = roster.members(np.arange(roster.end))
    covered = {each.story_id for each in members if blocks.cover(each)}
    return {story_id for (story_id,) in tx.run(_TOLD, ids=covered)}


def _announce(tx: Transaction, story_ids: set[str]) -> None:
    tx.emit(STORIES, [StoryChanged(story_id=each) for each in sorted(story_ids)])


def _key(action: str, target: Target, value: str) -> dict[str, str]:
    return {"action": action, "target": target, "value": value.casefold() if target == "source" else value}


def _in_force(tx: Transaction) -> list[Rule]:
    return [
        Rule(
            action=row.action,
            target=row.target,
            value=row.value,
            created_at=instant(row.created_at),
            expires_at=row.expires_at and instant(row.expires_at),
        )
        for row in rules_in_force(tx)
    ]
