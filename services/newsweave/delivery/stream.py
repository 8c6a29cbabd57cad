"""Server-sent events. A stream holds only its position, so a slow client costs one page of memory."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent

from newsweave.api.access import READ, Caller
from newsweave.api.parameters import ReaderId
from newsweave.delivery.notices import latest_position, page_after
from newsweave.runtime.service import Context

POLL_SECONDS = 0.2


class _Head:
    """The latest position, read once for all the idle streams."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._position = 0
        self._read_at = float("-inf")

    def read(self) -> int:
        with self._database.transaction() as tx:
            return latest_position(tx)

    async def has_passed(self, position: int) -> bool:
        if time.monotonic() - self._read_at > POLL_SECONDS:
            self._read_at = time.monotonic()
            self._position = await run_in_threadpool(self.read)
        return self._position > position


def routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["delivery"])
    head = _Head(context)

    def starting_position(last_event_id: Annotated[int | None, Header(ge=0, lt=2**53)] = None) -> int:
        return head.read() if last_event_id is None else last_event_id

    @router.get("/v1/readers/{reader_id:path}/stream", response_class=EventSourceResponse)
    async def stream(
        caller: Annotated[Caller, READ],
        reader_id: ReaderId,
        position: Annotated[int, Depends(starting_position)],
    ) -> AsyncIterator[ServerSentEvent]:
        """Changes to the reader's narratives and followed stories. Resumes from `Last-Event-ID`."""
        # An id with no data gives a client that is cut off early a place to resume from.
        yield ServerSentEvent(id=str(position), comment="connected")
        behind = True
        while not context.stopping.is_set() and context.database.clock() < caller.expires_at:
            if behind:
                page = await run_in_threadpool(page_after, context, position, reader_id)
                for event_position, event in page.events:
                    yield ServerSentEvent(id=str(event_position), data=event)
                position = page.position
            else:
                await asyncio.sleep(POLL_SECONDS)
            behind = await head.has_passed(position)

    return router
