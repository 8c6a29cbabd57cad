import time
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from newsweave.api.access import Gate
from newsweave.api.callers import Callers
from newsweave.api.guards import Guards
from newsweave.api.problems import PROBLEM_RESPONSES, answer_errors_with_problems
from newsweave.config.settings import Settings
from newsweave.storage.database import Clock


def create_app(settings: Settings, routers: Iterable[APIRouter], clock: Clock = time.time) -> FastAPI:
    """Routes match in the order given."""
    app = FastAPIOffline(
        title="Newsweave",
        version=version("newsweave"),
        redoc_url=None,
        redirect_slashes=False,
        responses=PROBLEM_RESPONSES,
    )
    app.state.gate = Gate(settings, clock)
    # Inside CORS, so that a page can read its refusals, and a preflight needs no credential.
    app.add_middleware(Callers, settings=settings, gate=app.state.gate)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["Authorization", "Content-Type", "Last-Event-ID"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Guards, settings=settings)
    answer_errors_with_problems(app)
    for router in routers:
        app.include_router(router)
    if not settings.api_keys:
        _describe_as_open(app)
    return app


def _describe_as_open(app: FastAPI) -> None:
    describe = app.openapi

    def without_security() -> dict[str, Any]:
        document = describe()
        for operations in document["paths"].values():
            for operation in operations.values():
                operation.pop("security", None)
        return document

    app.openapi = without_security  # type: ignore[method-assign]
