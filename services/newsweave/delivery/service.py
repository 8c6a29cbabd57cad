import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from newsweave.api.access import READ
from newsweave.api.parameters import ReaderId
from newsweave.delivery import notices, tokens
from newsweave.events.stories import NARRATIVES
from newsweave.runtime.service import Chore, Consumer, Context, Service

POLL_SECONDS = 0.25
WEB = Path(__file__).with_name("web")
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def build(context: Context) -> Service:
    router = APIRouter(tags=["delivery"])

    def starting_position(last_event_id: Annotated[int | None, Header(ge=0, lt=2**62)] = None) -> int:
        return notices.latest_position(context) if last_event_id is None else last_event_id

    @router.get(
        "/v1/readers/{reader_id:path}/stream", response_class=EventSourceResponse, dependencies=[READ]
    )
    async def stream(
        reader_id: ReaderId, position: int = Depends(starting_position)
    ) -> AsyncIterator[ServerSentEvent]:
        """Changes to the narratives that have been in the reader's feed. Resumes from `Last-Event-ID`."""
        # An id with no data gives a client that is cut off early a place to resume from.
        yield ServerSentEvent(id=str(position), comment="connected")
        while not context.stopping.is_set():
            found, position = await run_in_threadpool(notices.notices_after, context, reader_id, position)
            for notice in found:
                yield ServerSentEvent(id=notice.id, data=notice)
            if not found:
                await asyncio.sleep(POLL_SECONDS)

    @router.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(WEB / "index.html", headers=PAGE_HEADERS)

    @router.get("/web/{name}", include_in_schema=False)
    async def asset(name: Literal["api.js", "app.js", "cards.js", "icon.svg", "style.css"]) -> FileResponse:
        return FileResponse(WEB / name, headers=PAGE_HEADERS)

    router.include_router(tokens.routes(context))
    return Service(
        consumers=[Consumer("delivery", NARRATIVES, notices.record)],
        chores=[Chore(3600, notices.expire)],
        routes=router,
    )
