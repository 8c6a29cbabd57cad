from base64 import b64encode
from secrets import token_bytes, token_hex

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from newsweave.api.access import ADMIN
from newsweave.api.outbound import WebAddress, without_secrets
from newsweave.delivery.notices import latest_position
from newsweave.delivery.webhook_sending import DISABLED, SECRET_PREFIX
from newsweave.runtime.service import Context
from newsweave.storage.tables.delivery import webhooks

MAX_WEBHOOKS = 100


class NewWebhook(BaseModel):
    url: WebAddress


class WebhookSecret(BaseModel):
    id: str
    secret: str = Field(description="Verifies the signatures. It is shown only this once.")


class WebhookHealth(BaseModel):
    id: str
    url: str = Field(description="Without its password and query.")
    waiting: int = Field(description="Events not yet delivered.")
    failures: int = Field(description="In a row.")
    error: str | None
    disabled: bool = Field(description="It answered 410 Gone, and gets nothing more until it is enabled.")


class Webhooks(BaseModel):
    items: list[WebhookHealth]


def routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/v1/webhooks", tags=["delivery"], dependencies=[ADMIN])
    database = context.database

    @router.post("", status_code=201)
    def add_webhook(new: NewWebhook) -> WebhookSecret:
        """Sends the URL every narrative event from now on."""
        added = WebhookSecret(id=token_hex(8), secret=SECRET_PREFIX + b64encode(token_bytes(32)).decode())
        with database.transaction() as tx:
            if tx.value(select(func.count()).select_from(webhooks)) >= MAX_WEBHOOKS:
                raise HTTPException(409, f"There are already {MAX_WEBHOOKS} webhooks")
            tx.execute(
                webhooks.insert().values(
                    **dict(added), url=new.url, position=latest_position(tx), due_at=tx.now, failures=0
                )
            )
        return added

    @router.get("")
    def list_webhooks() -> Webhooks:
        with database.transaction() as tx:
            rows, latest = tx.rows(select(webhooks).order_by(webhooks.c.url)), latest_position(tx)
        return Webhooks(
            items=[
                WebhookHealth(
                    id=row.id,
                    url=without_secrets(row.url),
                    waiting=latest - row.position,
                    failures=row.failures,
                    error=row.error,
                    disabled=row.due_at == DISABLED,
                )
                for row in rows
            ]
        )

    @router.post("/{webhook_id}/enable", status_code=204)
    def enable_webhook(webhook_id: str) -> None:
        """A disabled webhook goes on from the event that it refused, with the same secret."""
        this = webhooks.c.id == webhook_id
        with database.transaction() as tx:
            if not tx.rows(select(webhooks.c.id).where(this)):
                raise HTTPException(404, "No such webhook")
            disabled = webhooks.update().where(this, webhooks.c.due_at == DISABLED)
            tx.execute(disabled.values(due_at=tx.now, failures=0))

    @router.delete("/{webhook_id}", status_code=204)
    def remove_webhook(webhook_id: str) -> None:
        with database.transaction() as tx:
            if not tx.execute(webhooks.delete().where(webhooks.c.id == webhook_id)):
                raise HTTPException(404, "No such webhook")

    return router
