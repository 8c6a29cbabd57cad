"""For commands that call a running system."""

import time
from typing import Annotated, Any

import typer

from newsweave.cli.app import plain_errors
from newsweave.config.errors import SetupError

PATIENCE_SECONDS = 600
LOCAL = "http://127.0.0.1:8000"
Url = Annotated[str, typer.Option(envvar="NEWSWEAVE_URL", help="The running system.")]
ApiKey = Annotated[str | None, typer.Option(envvar="NEWSWEAVE_API_KEY", help="An API key's secret.")]


def call(method: str, url: str, path: str, api_key: str | None, **request: Any) -> Any:
    """Waits and tries again while the system asks it to."""
    import httpx2

    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    deadline = time.monotonic() + PATIENCE_SECONDS
    with plain_errors():
        while True:
            try:
                reply = httpx2.request(
                    method, url.rstrip("/") + path, headers=headers, timeout=300, **request
                )
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise SetupError(
                    f"Cannot reach {url} ({error}). Start it with `newsweave up`, or give --url."
                ) from None
            if reply.is_success:
                return reply.json()
            pause = reply.headers.get("retry-after", "")
            if not pause.isdigit() or time.monotonic() + int(pause) > deadline:
                raise SetupError(f"{url} answered {reply.status_code}: {reply.text[:500]}")
            time.sleep(int(pause))
