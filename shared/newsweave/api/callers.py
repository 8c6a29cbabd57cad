"""Before a body is read: who is calling, whether it is their turn, and how much they may send."""

import asyncio
from contextlib import nullcontext

from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from newsweave.api.access import Caller, Gate
from newsweave.api.bodies import BodyLimit
from newsweave.api.problems import refusal_of
from newsweave.api.turns import Lane, Turns
from newsweave.config.server import ServerSettings

ARTICLES, EVENTS = "/v1/articles", "/v1/events"
LARGE_BYTES = 16 * 2**10
# A caller who ignores a refusal must not keep the event loop busy with more of them.
REFUSAL_SECONDS = 0.25

READERS_SETTINGS = BodyLimit(2**18, 1_000)
READERS_EVENTS = BodyLimit(2**18, 10_000)
OTHER_BODIES = BodyLimit(2**20, 10_000)

COSTLY = Lane(1, rest=3)
TOKENS = Lane(2, lease=1, rest=10, grace=2)
# An article costs the pipeline several times what it costs its request.
SMALL_DELIVERIES = Lane(2, lease=1, rest=10, grace=2, always=False)
# A key may speak for many readers, of whom a slow one must not hold up the rest.
KEYS = Lane(2, lease=0.25, always=False)
# These wait for the disk together.
SMALL_REPORTS = Lane(8, lease=0.25, always=False)


class Callers:
    """Leaves the `Caller` in the request's state, where the routes' requirements judge it."""

    def __init__(self, app: ASGIApp, settings: ServerSettings, gate: Gate) -> None:
        self._app = app
        self._gate = gate
        self._turns = Turns()
        self._batches = BodyLimit(settings.max_request_bytes, setting="max_request_bytes")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (path := scope["path"]).startswith("/v1/"):
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        scheme, credential = get_authorization_scheme_param(headers.get("authorization"))
        try:
            caller = self._gate.identify(credential if scheme.lower() == "bearer" else "")
        except HTTPException as error:
            await refusal_of(error)(scope, receive, send)
            return
        scope.setdefault("state", {})["caller"] = caller
        limit, size = self._limit(caller, path), int(headers.get("content-length", 0))
        lane = _lane(caller, scope["method"], path, size > LARGE_BYTES or "transfer-encoding" in headers)
        async with self._turns.turn(caller.name, lane) if caller.name else nullcontext():
            try:
                self._gate.spend(caller)
                limit.check(size)
            except HTTPException as error:
                await asyncio.sleep(REFUSAL_SECONDS)
                await refusal_of(error)(scope, receive, send)
                return
            await self._app(scope, limit.applied(receive), send)

    def _limit(self, caller: Caller, path: str) -> BodyLimit:
        if path == EVENTS and caller.reader_id:
            own = READERS_EVENTS
        elif path in (ARTICLES, EVENTS):
            return self._batches
        else:
            own = READERS_SETTINGS if path.startswith("/v1/readers/") else OTHER_BODIES
        return own if own.size < self._batches.size else self._batches


def _lane(caller: Caller, method: str, path: str, is_large: bool) -> Lane:
    if (is_large and path in (ARTICLES, EVENTS)) or (method == "PUT" and path.endswith("/interests")):
        return COSTLY
    return TOKENS if caller.reader_id else {ARTICLES: SMALL_DELIVERIES, EVENTS: SMALL_REPORTS}.get(path, KEYS)
