"""For commands that call a running system."""

from typing import Annotated, Any

import typer

from newsweave.cli.app import plain_errors
from newsweave.config.errors import SetupError

LOCAL = "http://127.0.0.1:8000"
Url = Annotated[str, typer.Option(envvar="NEWSWEAVE_URL", help="The running system.")]
ApiKey = Annotated[str | None, typer.Option(envvar="NEWSWEAVE_API_KEY", help="An admin key's secret.")]


def call(method: str, url: str, path: str, api_key: str | None, **request: Any) -> Any:
    import httpx2

    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    with plain_errors():
        try:
            reply = httpx2.request(method, url.rstrip("/") + path, headers=headers, timeout=300, **request)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise SetupError(f"Cannot reach {url} ({error}). Give its address with --url.") from None
        if reply.status_code != 200:
            raise SetupError(f"{url} answered {reply.status_code}: {reply.text[:500]}")
    return reply.json()
