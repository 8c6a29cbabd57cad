"""Every error is an RFC 9457 problem document."""

import logging
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from cachetools.func import ttl_cache
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from newsweave.config.errors import Unavailable

MEDIA_TYPE = "application/problem+json"
_log_now_and_then = ttl_cache(ttl=60)(logging.getLogger(__name__).warning)


class ProblemDocument(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    field: str | None = Field(None, description="The field or parameter at fault.")


_CONTENT = {MEDIA_TYPE: {"schema": ProblemDocument.model_json_schema()}}
PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused", "content": _CONTENT},
    "503": {"description": "Try again after `Retry-After` seconds", "content": _CONTENT},
}


class Refusal(HTTPException):
    """An error whose document has further members."""

    def __init__(self, status: int, detail: str, **extra: Any) -> None:
        super().__init__(status, detail)
        self.extra = extra


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None, **extra: Any) -> JSONResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JSONResponse(body | extra, status, headers, media_type=MEDIA_TYPE)


def refusal_of(error: HTTPException) -> JSONResponse:
    extra = error.extra if isinstance(error, Refusal) else {}
    return problem(error.status_code, error.detail, error.headers, **extra)


def _allowed_methods(request: Request) -> str:
    """The router knows only the first route at a path."""
    methods = [
        method.upper()
        for template, operations in request.app.openapi()["paths"].items()
        if re.fullmatch(re.sub(r"\{\w+}", "[^/]+", template), request.scope["raw_path"].decode("latin-1"))
        for method in operations
    ]
    return ", ".join(methods or ["GET"])


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        if error.status_code == 405:
            return problem(405, error.detail, {"Allow": _allowed_methods(request)})
        return refusal_of(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes):
            return problem(415, "body: send it with 'Content-Type: application/json'", field="body")
        first = error.errors()[0]
        place = first["loc"][:1] if first["type"] == "json_invalid" else first["loc"][1:] or first["loc"]
        field = ".".join(map(str, place))
        return problem(422, f"{field}: {first['msg']}", field=field)

    @app.exception_handler(Unavailable)
    async def unavailable(_request: Request, error: Unavailable) -> JSONResponse:
        _log_now_and_then(str(error))
        return problem(503, str(error).partition(": ")[0], {"Retry-After": "5"})

    @app.exception_handler(Exception)
    async def failed(_request: Request, _error: Exception) -> JSONResponse:
        return problem(500, "An unexpected error; the server's log has it")
