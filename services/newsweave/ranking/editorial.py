"""The routes by which editors pin and block."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Path
from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import func, select

from newsweave.api.access import ADMIN
from newsweave.api.problems import Refusal
from newsweave.config.durations import DAY
from newsweave.ranking.rules import rules_in_force
from newsweave.runtime.service import Context
from newsweave.schemas.fields import MAX_ID, Instant, instant
from newsweave.storage.tables.ranking import editorial_rules as rules
from newsweave.storage.transaction import Transaction

MOST = {"pin": 20, "block": 10_000}
PIN_SECONDS = DAY
Target = Literal["article", "story", "source"]
Value = Annotated[str, Path(min_length=1, max_length=MAX_ID, pattern=r"^[^\x00-\x1f]*$")]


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
            tx.advance(rules.name)
            expire(tx)
            tx.upsert(rules, [_key(action, target, value) | {"created_at": tx.now, "expires_at": expires_at}])
            if tx.value(select(func.count()).where(rules.c.action == action)) > MOST[action]:
                raise Refusal(409, f"There can be at most {MOST[action]} {action}s. Clear one first.")
            return Editorial(items=_in_force(tx))

    def clear(action: str, target: Target, value: str) -> Editorial:
        with context.database.transaction() as tx:
            tx.advance(rules.name)
            tx.execute(rules.delete().filter_by(**_key(action, target, value)))
            return Editorial(items=_in_force(tx))

    @router.get("")
    def list_rules() -> Editorial:
        with context.database.transaction() as tx:
            return Editorial(items=_in_force(tx))

    @router.put("/pins/{article_id:path}")
    def pin(article_id: Value, term: Term | None = None) -> Editorial:
        """The article leads the feed of every reader who has neither read nor muted it."""
        if not context.catalog.entries([article_id]):
            raise Refusal(404, "No such article")
        return put("pin", "article", article_id, term)

    @router.delete("/pins/{article_id:path}")
    def unpin(article_id: Value) -> Editorial:
        return clear("pin", "article", article_id)

    @router.put("/blocks/{target}/{value:path}")
    def block(target: Target, value: Value, term: Term | None = None) -> Editorial:
        """No feed shows or quotes it, even if it is pinned. It need not have arrived yet."""
        return put("block", target, value, term)

    @router.delete("/blocks/{target}/{value:path}")
    def unblock(target: Target, value: Value) -> Editorial:
        return clear("block", target, value)

    return router


def expire(tx: Transaction) -> None:
    tx.execute(rules.delete().where(rules.c.expires_at <= tx.now))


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
