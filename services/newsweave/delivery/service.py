from functools import partial

from fastapi import APIRouter

from newsweave.api.pool import Pool
from newsweave.delivery import asyncapi, follows, notices, pages, stream, tokens, webhooks
from newsweave.delivery.webhook_sending import WEBHOOKS_AT_ONCE, send_due
from newsweave.events.clients import CLIENT_EVENTS
from newsweave.events.readers import ERASURES
from newsweave.events.stories import NARRATIVES
from newsweave.runtime.service import Chore, Consumer, Context, Service, Task


def build(context: Context) -> Service:
    router = APIRouter()
    router.include_router(pages.routes())
    router.include_router(asyncapi.routes(context.settings))
    for module in (stream, follows, tokens, webhooks):
        router.include_router(module.routes(context))
    return Service(
        consumers=[
            Consumer("delivery", NARRATIVES, partial(notices.record, context), linger=0.1),
            Consumer("delivery.erasures", ERASURES, follows.erase),
        ],
        publishes=[CLIENT_EVENTS],
        tasks=[Task("webhooks", partial(send_due, context, Pool(WEBHOOKS_AT_ONCE)), 0.25)],
        chores=[
            Chore(context.settings.sweep_seconds, partial(each.expire, context.settings))
            for each in (notices, follows)
        ],
        routes=router,
    )
