from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from newsweave.api import tokens
from newsweave.api.access import Caller, requires
from newsweave.api.parameters import ReaderId
from newsweave.runtime.service import Context
from newsweave.schemas.fields import instant


class Token(BaseModel):
    token: str
    expires_at: datetime


def routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["delivery"])

    @router.post("/v1/readers/{reader_id:path}/token")
    def issue_token(caller: Annotated[Caller, requires("read")], reader_id: ReaderId) -> Token:
        """A short-lived credential for one reader's browser or app. Ask for it from your own backend."""
        if caller.key is None:
            raise HTTPException(409, "This server has no API keys, so it needs no tokens")
        expires_at = int(context.database.clock()) + context.settings.token_seconds
        return Token(token=tokens.issue(caller.key, reader_id, expires_at), expires_at=instant(expires_at))

    return router
