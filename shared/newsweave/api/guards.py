"""Refusals that come before any route: foreign hosts and origins."""

import ipaddress
import re
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from newsweave.api.problems import problem
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings

PROBED_PATHS = ("/healthz", "/readyz", "/metrics")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _is_probe(path: str, host: str) -> bool:
    """The kubelet and Prometheus ask for a pod by its address, which no page can rebind."""
    try:
        return path in PROBED_PATHS and bool(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return False


def check_address(settings: Settings) -> None:
    if not is_loopback(settings.host) and not settings.api_keys:
        raise SetupError(
            f"Refusing to listen on {settings.host} without API keys, since anyone could then read and "
            "change everything. Use 127.0.0.1, or set NEWSWEAVE_API_KEYS=OWNER:SCOPES:SECRET, "
            "where SCOPES is any of publish+events+read+admin."
        )


class Guards:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._origins = [origin.lower() for origin in settings.cors_origins]
        # A public server has keys, which a page that has rebound its own name to it does not.
        self._any_host = not is_loopback(settings.host) and not self._hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        address = headers.get("host", "").lower()
        host = re.sub(r":\d+$", "", address)
        if not (self._any_host or host in self._hosts or is_loopback(host) or _is_probe(path, host)):
            return problem(403, "Host: not an address of this server (the allowed_hosts setting)")
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (
            f"http://{address}",
            f"https://{address}",
            *self._origins,
        ):
            return problem(
                403, "Origin: requests from other sites' pages are refused (the cors_origins setting)"
            )
        return None
