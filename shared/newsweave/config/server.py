import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr, model_validator
from pydantic_settings import NoDecode

from newsweave.config.durations import DAY
from newsweave.config.lists import CommaSeparated

Scope = Literal["publish", "events", "read", "admin"]


class ApiKey(BaseModel):
    owner: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    scopes: frozenset[Scope]
    secret: Annotated[SecretStr, Field(min_length=16)]

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if not (parts := re.fullmatch(r"([^:]*):([^:]*):(.*)", value)):
            raise ValueError("write a key as OWNER:SCOPES:SECRET, such as desk:publish+read:SECRET")
        return {"owner": parts[1], "scopes": parts[2].split("+"), "secret": parts[3]}


class ServerSettings(BaseModel):
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    api_keys: Annotated[list[ApiKey], NoDecode, CommaSeparated] = []
    allowed_hosts: Annotated[list[str], NoDecode, CommaSeparated] = []
    max_request_bytes: Annotated[int, Field(gt=0)] = 16 * 2**20
    max_batch_items: Annotated[int, Field(gt=0)] = 10_000
    cors_origins: Annotated[
        list[Annotated[str, Field(pattern=r"^https?://[^/*]+$")]], NoDecode, CommaSeparated
    ] = []
    key_requests_per_minute: Annotated[int, Field(gt=0)] = 600_000
    reader_requests_per_minute: Annotated[int, Field(gt=0)] = 300
    token_seconds: Annotated[int, Field(gt=0, le=DAY)] = 900
    allow_private_urls: bool = False
