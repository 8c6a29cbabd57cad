import json
from typing import Annotated

import typer

from newsweave.cli.app import app
from newsweave.cli.remote import ApiKey, Url, call

letters = typer.Typer(no_args_is_help=True, help="Events and jobs that failed, in a running system.")
app.add_typer(letters, name="dead-letters")


@letters.command("list")
def list_letters(url: Url = None, api_key: ApiKey = None) -> None:
    """Print them as JSON Lines, oldest first."""
    after = 0
    while page := call("GET", url, "/v1/dead-letters", api_key, params={"after": after, "limit": 1000})[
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
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Give them back to the consumers that failed on them."""
    if every == bool(ids or consumer):
        raise typer.BadParameter("Give ids or --consumer, or else --all.")
    reply = call(
        "POST", url, "/v1/dead-letters/redrive", api_key, json={"ids": ids or None, "consumer": consumer}
    )
    typer.echo(f"Redriven: {reply['redriven']}")
