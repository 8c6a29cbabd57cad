"""Route parameters that demand an API key's scope. With no keys set, every caller may do everything."""

from hmac import compare_digest
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from newsweave.config.server import ApiKey, Scope

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def requires(*scopes: Scope) -> Any:
    """A dependency that gives the caller's key, which must have one of the scopes or be an admin's."""

    async def check(request: Request, bearer: _Bearer) -> ApiKey | None:
        keys: list[ApiKey] = request.app.state.api_keys
        if not keys:
            return None
        offered = bearer.credentials.encode() if bearer else b""
        key = next(
            (key for key in keys if compare_digest(key.secret.get_secret_value().encode(), offered)), None
        )
        if key is None:
            raise HTTPException(
                401, "Send an API key as 'Authorization: Bearer KEY'", {"WWW-Authenticate": "Bearer"}
            )
        if key.scopes.isdisjoint({*scopes, "admin"}):
            raise HTTPException(403, f"This key lacks the scope '{scopes[0]}'")
        return key

    return Depends(check)


READ = requires("read")
ADMIN = requires("admin")
Publisher = Annotated[ApiKey | None, requires("publish")]
