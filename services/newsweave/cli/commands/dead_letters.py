import json
from typing import Annotated, Any

import typer

from newsweave.cli.app import app, plain_errors
from newsweave.config.errors import SetupError

letters = typer.Typer(no_args_is_help=True, help="Events and jobs that failed, in a running system.")
app.add_typer(letters, name="dead-letters")

LOCAL = "http://127.0.0.1:8000"
Url = Annotated[str, typer.Option(envvar="NEWSWEAVE_URL", help="The running system.")]
ApiKey = Annotated[str | None, typer.Option(envvar="NEWSWEAVE_API_KEY", help="An admin key's secret.")]


@letters.command("list")
def list_letters(url: Url = LOCAL, api_key: ApiKey = None) -> None:
    """Print them as JSON Lines, oldest first."""
    after = 0
    while page := _call("GET", url, "/v1/dead-letters", api_key, params={"after": after, "limit": 1000})[
        "items"
    ]:
        for letter in page:
            typer.echo(json.dumps(letter))
        after = page[-1]["id"]


@letters.command()
def redrive(
    ids: Annotated[list[int] | None, typer.Argument(help="The letters' ids.")] = None,
    consumer: Annotated[str | None, typer.Option(help="Only this consumer's.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every letter.")] = False,
    url: Url = LOCAL,
    api_key: ApiKey = None,
) -> None:
    """Give them back to the consumers that failed on them."""
    if every == bool(ids or consumer):
        raise typer.BadParameter("Give ids or --consumer, or else --all.")
    reply = _call(
        "POST", url, "/v1/dead-letters/redrive", api_key, json={"ids": ids or None, "consumer": consumer}
    )
    typer.echo(f"Redriven: {reply['redriven']}")


def _call(method: str, url: str, path: str, api_key: str | None, **request: Any) -> Any:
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
