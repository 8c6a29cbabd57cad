"""The feeds that are polled: those in the settings, and those added through the API."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from newsweave.api.access import Publishing
from newsweave.api.outbound import WebAddress, without_secrets
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.ingest.formats import Unreadable, read_opml
from newsweave.ingest.identity import feed_publisher
from newsweave.ingest.polling import Subscription
from newsweave.runtime.service import Context
from newsweave.schemas.intake import Receipt
from newsweave.storage.tables.ingest import subscriptions
from newsweave.storage.transaction import Transaction

Origin = Literal["settings", "api"]
MAX_SUBSCRIPTIONS = 10_000


class NewSubscription(BaseModel):
    url: WebAddress


class FeedHealth(BaseModel):
    id: str = Field(description="Also the prefix of the ids of the feed's articles.")
    url: str = Field(description="Without its password and query.")
    origin: Origin
    state: Literal["waiting", "ok", "failing"]
    error: str | None
    failures: int = Field(description="In a row.")
    polled_at: datetime | None
    succeeded_at: datetime | None
    due_at: datetime
    receipt: Receipt | None = Field(
        description="What became of the items, when the feed last had any to give."
    )


class Subscriptions(BaseModel):
    items: list[FeedHealth]


def configured_feeds(settings: Settings) -> list[str]:
    """Raises `SetupError`."""
    try:
        return settings.feeds + (read_opml(settings.feeds_opml.read_bytes()) if settings.feeds_opml else [])
    except (OSError, Unreadable) as error:
        raise SetupError(f"{settings.feeds_opml}: {error}") from None


def follow_settings(tx: Transaction, urls: list[str]) -> None:
    """The settings' feeds become exactly these, and are all polled at once."""
    rows = [_row(url, "settings", None, tx.now) for url in dict.fromkeys(urls)]
    tx.execute(
        subscriptions.delete().where(subscriptions.c.origin == "settings", subscriptions.c.url.not_in(urls))
    )
    tx.upsert(subscriptions, rows, keep=["failures"])


def awaits_first_poll(tx: Transaction) -> bool:
    untried = (subscriptions.c.origin == "settings", subscriptions.c.polled_at.is_(None))
    return bool(tx.rows(select(subscriptions.c.id).where(*untried).limit(1)))


def routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/v1/subscriptions", tags=["ingest"])
    database = context.database

    @router.post("", status_code=201)
    def subscribe(caller: Publishing, new: NewSubscription) -> FeedHealth:
        """Starts polling a feed. It cannot reach a private address unless the operator allows that."""
        with database.transaction() as tx:
            own = subscriptions.c.id.startswith(f"{caller.owner}:" if caller.owner else "", autoescape=True)
            if tx.value(select(func.count()).select_from(subscriptions).where(own)) >= MAX_SUBSCRIPTIONS:
                raise HTTPException(409, f"You already have {MAX_SUBSCRIPTIONS} subscriptions")
            row = _row(new.url, "api", caller.owner, tx.now)
            tx.insert_new(subscriptions, [row], "id")
            return _health(tx.rows(select(subscriptions).where(subscriptions.c.id == row["id"]))[0])

    @router.get("")
    def list_subscriptions(caller: Publishing) -> Subscriptions:
        """Each feed's health, the failing ones first. A publisher sees its own."""
        query = select(subscriptions).order_by(subscriptions.c.failures.desc(), subscriptions.c.url)
        with database.transaction() as tx:
            return Subscriptions(items=[_health(row) for row in tx.rows(query) if caller.may_change(row.id)])

    @router.delete("/{subscription_id}", status_code=204)
    def unsubscribe(caller: Publishing, subscription_id: str) -> None:
        """Stops polling. The feed's articles stay."""
        this = subscriptions.c.id == subscription_id
        with database.transaction() as tx:
            origin = tx.value(select(subscriptions.c.origin).where(this))
            if origin is None or not caller.may_change(subscription_id):
                raise HTTPException(404, "No such subscription")
            if origin == "settings":
                raise HTTPException(409, "This feed is named in the settings; remove it there")
            tx.execute(subscriptions.delete().where(this))

    return router


def _row(url: str, origin: Origin, owner: str | None, now: float) -> dict[str, object]:
    return {
        "id": feed_publisher(url, owner),
        "url": url,
        "origin": origin,
        "due_at": now,
        "validators": {},
        "failures": 0,
    }


def _health(row: Subscription) -> FeedHealth:
    state = "failing" if row.failures else "ok" if row.polled_at else "waiting"
    return FeedHealth.model_validate(row._asdict() | {"url": without_secrets(row.url), "state": state})
