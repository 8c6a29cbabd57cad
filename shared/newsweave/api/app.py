from collections.abc import Iterable
from importlib.metadata import version

from fastapi import APIRouter, FastAPI
from fastapi_offline import FastAPIOffline

from newsweave.api.guards import Guards
from newsweave.api.problems import answer_errors_with_problems
from newsweave.config.settings import Settings


def create_app(settings: Settings, routers: Iterable[APIRouter]) -> FastAPI:
    """Routes match in the order given."""
    app = FastAPIOffline(title="Newsweave", version=version("newsweave"), redoc_url=None)
    app.state.api_keys = settings.api_keys
    app.add_middleware(Guards, settings=settings)
    answer_errors_with_problems(app)
    for router in routers:
        app.include_router(router)
    return app
