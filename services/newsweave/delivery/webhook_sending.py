"""Sends every narrative event to each webhook, in order and at least once, signed as Standard Webhooks."""

import hmac
import math
import random
from base64 import b64decode, b64encode
from functools import partial
from http import HTTPStatus
from typing import Any

from sqlalchemy import Row, select

from newsweave.api.outbound import FetchFailed, fetch
from newsweave.api.pool import Pool
from newsweave.delivery.notices import latest_position, page_after
from newsweave.events.clients import CloudEvent
from newsweave.runtime.service import Context
from newsweave.storage.tables.delivery import webhooks

WEBHOOKS_AT_ONCE = 32
# The specification recommends 15 to 30.
ANSWER_SECONDS = 30
LEASE_SECONDS = 60
LONGEST_PAUSE_SECONDS = 3600
SECRET_PREFIX = "whsec_"
# When a webhook is due that has answered 410 Gone.
DISABLED = math.inf

Webhook = Row[*tuple[Any, ...]]


class _Refused(FetchFailed):
    def __init__(self, message: str, pause: float) -> None:
        super().__init__(message)
        self.pause = pause


def send_due(context: Context, pool: Pool) -> None:
    for webhook in lease_due(context, pool.free):
        pool.start(partial(send, context, webhook))


def lease_due(context: Context, most: int) -> list[Webhook]:
    with context.database.transaction() as tx:
        due = (webhooks.c.due_at <= tx.now, webhooks.c.position != latest_position(tx))
        if not (ids := tx.column(select(webhooks.c.id).where(*due).order_by(webhooks.c.due_at).limit(most))):
            return []
        take = webhooks.update().where(webhooks.c.id.in_(ids), *due).values(due_at=tx.now + LEASE_SECONDS)
        return list(tx.rows(take.returning(webhooks)))


def send(context: Context, webhook: Webhook) -> None:
    """A failed event is tried again, for as long as it is kept, before any later one is sent."""
    position, failures = webhook.position, webhook.failures

    def save(pause: float, **values: object) -> bool:
        with context.database.transaction() as tx:
            this = webhooks.update().where(webhooks.c.id == webhook.id, webhooks.c.position == position)
            return bool(tx.execute(this.values(due_at=tx.now + pause, **values)))

    # One event at a time, so that each one's text is looked up just before it leaves.
    while not context.stopping.is_set() and (page := page_after(context, position, most=1)).events:
        try:
            _post(context, webhook, page.events[0][1])
        except FetchFailed as error:
            save(_pause(error, failures), failures=failures + 1, error=str(error))
            return
        if not save(LEASE_SECONDS, position=page.position, failures=0, error=None):
            return
        position, failures = page.position, 0
    save(0)


def _pause(error: FetchFailed, failures: int) -> float:
    asked = error.pause if isinstance(error, _Refused) else 0
    if asked == DISABLED:
        return DISABLED
    # With jitter, so that a receiver that comes back is not met by every sender at once.
    backoff: float = min(2 ** min(failures, 20), LONGEST_PAUSE_SECONDS) * random.uniform(0.8, 1)
    return max(backoff, min(asked, LONGEST_PAUSE_SECONDS))


def _post(context: Context, webhook: Webhook, event: CloudEvent) -> None:
    now, body = int(context.database.clock()), event.model_dump_json()
    key = b64decode(webhook.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{event.id}.{now}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/cloudevents+json",
        "webhook-id": event.id,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    allow_private = context.settings.allow_private_urls
    answer = fetch(
        webhook.url, headers, allow_private=allow_private, seconds=ANSWER_SECONDS, post=body.encode()
    )
    if answer.response.status_code == HTTPStatus.GONE:
        raise _Refused(str(answer), DISABLED)
    if not answer.response.is_success:
        raise _Refused(str(answer), answer.retry_after(now))
