"""Who is calling, and whether they may. With no keys set, every caller may do everything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hmac import compare_digest
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from newsweave.api import tokens
from newsweave.api.rate_limits import RateLimit
from newsweave.config.server import ApiKey, Scope, ServerSettings


@dataclass(frozen=True)
class Caller:
    """An API key's holder, one reader with a token, or, with neither, the user of an open server."""

    key: ApiKey | None = None
    reader_id: str | None = None
    expires_at: float = float("inf")

    @property
    def owner(self) -> str | None:
        return self.key.owner if self.key else None

    @property
    def name(self) -> str | None:
        """Who the limits count against. An owner's name has no space."""
        return f"reader {self.reader_id}" if self.reader_id else self.owner

    def has(self, scope: Scope) -> bool:
        return self.key is not None and scope in self.key.scopes

    def may_change(self, scoped_id: str) -> bool:
        return self.key is None or self.has("admin") or scoped_id.startswith(f"{self.owner}:")

    def check_reader(self, reader_id: str) -> None:
        if self.reader_id not in (None, reader_id):
            raise HTTPException(403, "This token is for another reader")


class Gate:
    def __init__(self, settings: ServerSettings, clock: Callable[[], float]) -> None:
        self._keys = settings.api_keys
        self._clock = clock
        self._key_limit = RateLimit(settings.key_requests_per_minute)
        self._reader_limit = RateLimit(settings.reader_requests_per_minute)

    def identify(self, credential: str) -> Caller:
        if not self._keys:
            return Caller()
        for key in self._keys:
            if compare_digest(key.secret.get_secret_value().encode(), credential.encode()):
                return Caller(key)
        if claims := tokens.reader_of(credential, self._keys, self._clock()):
            return Caller(None, *claims)
        raise HTTPException(
            401,
            "Send an API key or an unexpired token as 'Authorization: Bearer ...'",
            {"WWW-Authenticate": "Bearer"},
        )

    def spend(self, caller: Caller) -> None:
        """Counts a request, or refuses it."""
        if caller.name:
            self._limit(caller).spend(caller.name, self._clock())

    def charge(self, caller: Caller, requests: float) -> None:
        """Counts a costly request as that many more, which later ones then wait for."""
        if caller.name:
            self._limit(caller).charge(caller.name, requests, self._clock())

    def _limit(self, caller: Caller) -> RateLimit:
        return self._reader_limit if caller.reader_id else self._key_limit


class _Requirement(HTTPBearer):
    """Is the security scheme itself, since each further dependency costs every request its time."""

    def __init__(self, scopes: Sequence[Scope], tokens: Callable[[Request], bool]) -> None:
        super().__init__(scheme_name="HTTPBearer", auto_error=False)
        self._scopes = scopes
        self._tokens = tokens

    async def __call__(self, request: Request) -> Caller:  # type: ignore[override]
        caller: Caller = request.state.caller
        if caller.key and caller.key.scopes.isdisjoint({*self._scopes, "admin"}):
            raise HTTPException(403, f"This key lacks the scope '{self._scopes[0]}'")
        if caller.reader_id:
            if not self._tokens(request):
                raise HTTPException(403, "This needs an API key, not a reader's token")
            for named in (request.path_params.get("reader_id"), *request.query_params.getlist("reader_id")):
                caller.check_reader(named or caller.reader_id)
        return caller


def requires(*scopes: Scope, tokens: Callable[[Request], bool] = lambda _: False) -> Any:
    """A dependency that gives the `Caller`: a key with one of the scopes, an admin, or a token if allowed."""
    return Depends(_Requirement(scopes, tokens))


# A token may read the news, and may do anything under its own reader's path.
READ = requires("read", tokens=lambda request: request.method == "GET" or "reader_id" in request.path_params)
ADMIN = requires("admin")
Publishing = Annotated[Caller, requires("publish")]
# For routes whose body names the reader. They must call `check_reader`.
Reading = Annotated[Caller, requires("read", tokens=lambda _: True)]
Reporting = Annotated[Caller, requires("events", "read", tokens=lambda _: True)]
