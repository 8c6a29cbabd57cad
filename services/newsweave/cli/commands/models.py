import json
import time
from typing import Annotated
from urllib.parse import quote

import typer

from newsweave.cli.app import app, trainings
from newsweave.cli.remote import ApiKey, Url, call

models = typer.Typer(no_args_is_help=True, help="The trained models of a running system.")
app.add_typer(models, name="models")

Name = Annotated[str, typer.Argument(help="The model.")]


@models.command("list")
def list_models(url: Url = None, api_key: ApiKey = None) -> None:
    """Print each model with its versions and their scores, as JSON."""
    typer.echo(json.dumps(call("GET", url, "/v1/models", api_key)["items"], indent=2))


@models.command()
def rollback(name: Name = "ranker", url: Url = None, api_key: ApiKey = None) -> None:
    """Go back to the version that the live one replaced."""
    model = call("POST", url, f"/v1/models/{quote(name, safe='')}/rollback", api_key)
    typer.echo(f"Version {model['live']} of the {name} model is live.")


@trainings.command()
def ranker(url: Url = None, api_key: ApiKey = None) -> None:
    """Have a running system's trainer train and judge a ranker now, and wait for the outcome."""
    model = call("POST", url, "/v1/models/ranker/train", api_key)
    while model["last_run"]["outcome"] == "requested":
        time.sleep(1)
        [model] = [
            each for each in call("GET", url, "/v1/models", api_key)["items"] if each["name"] == "ranker"
        ]
    typer.echo(model["last_run"]["outcome"])
    if model["last_run"]["outcome"].startswith("failed"):
        raise typer.Exit(1)
