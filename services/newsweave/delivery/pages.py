"""The reader's page and the editors' desk: plain files, with no build step and no outside assets."""

from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

WEB = Path(__file__).with_name("web")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    files = {file.name: file for file in WEB.iterdir()}

    @router.get("/web/{name}")
    async def asset(name: str) -> FileResponse:
        if name not in files:
            raise HTTPException(404, "No such file")
        return FileResponse(files[name], headers=HEADERS)

    @router.get("/")
    async def reader_page() -> FileResponse:
        return await asset("index.html")

    @router.get("/desk")
    async def desk_page() -> FileResponse:
        return await asset("desk.html")

    return router
