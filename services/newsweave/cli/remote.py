"""For commands that call a running system."""

import logging
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsweave.cli.app import plain_errors
from newsweave.config.errors import SetupError

if TYPE_CHECKING:
    from httpx2 import Response

    from newsweave.config.settings import Settings

log = logging.getLogger(__name__)
PATIENCE_SECONDS = 600
Url = Annotated[
    str | None,
    typer.Option(envvar="NEWSWEAVE_URL", help="The running system. [default: this machine, on the set port]"),
]
ApiKey = Annotated[str | None, typer.Option(envvar="NEWSWEAVE_API_KEY", help="An API key's secret.")]


def local_url(settings: "Settings") -> str:
    return f"http://127.0.0.1:{settings.port}"


def call(method: str, url: str | None, path: str, api_key: str | None, **request: Any) -> Any:
    """Waits and tries again while the system asks it to."""
    import httpx2

    from newsweave.config.settings import load_settings

    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    deadline = time.monotonic() + PATIENCE_SECONDS
    with plain_errors():
        url = (url or local_url(load_settings())).rstrip("/")
        while True:
            try:
                reply = httpx2.request(method, url + path, headers=headers, timeout=300, **request)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise SetupError(
                    f"Cannot reach {url} ({error}). Start it with `newsweave up`, or give --url."
                ) from None
            if reply.is_success:
                with suppress(ValueError):
                    return reply.json()
                raise SetupError(f"What answers at {url} is not Newsweave. Give --url.")
            refusal = f"{url} answered {reply.status_code}: {_detail(reply)}"
            pause = reply.headers.get("retry-after", "")
            if not pause.isdecimal() or time.monotonic() + int(pause) > deadline:
                raise SetupError(refusal + "\nGive a key with --api-key." * (reply.status_code == 401))
            log.warning("%s Trying again in %s s.", refusal, pause)
            time.sleep(int(pause))


def _detail(reply: "Response") -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(reply.json()["detail"])
    return reply.text[:500]
