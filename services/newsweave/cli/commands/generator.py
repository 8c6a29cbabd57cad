from pathlib import Path
from typing import Annotated

import typer

from newsweave.cli.app import CACHE, Cache, Config, DataDir, app, plain_errors, trainings

STORIES = 'JSON Lines of {"articles", "summary", "headline"}.'


@trainings.command("generator")
def train_generator(
    stories: Annotated[
        Path | None, typer.Option(help=f"{STORIES} [default: what readers were shown]")
    ] = None,
    readers: Annotated[Path | None, typer.Option(help="A folder in MIND's layout.")] = None,
    examples: Annotated[int, typer.Option(min=2, help="At most this many. A tenth is held out.")] = 1_000,
    data_dir: DataDir = None,
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """Fine-tune the LLM on a teacher's narratives, then on its readers' interests. Run it again to resume."""
    if bool(stories) != bool(readers):
        raise typer.BadParameter("Give both --stories and --readers, or neither.")
    with plain_errors():
        from newsweave.cli.generator import train
        from newsweave.config.settings import load_settings

        for line in train(load_settings(config, data_dir=data_dir), stories, readers, examples, cache):
            typer.echo(line)


@app.command()
def export_adapter(
    folder: Annotated[Path, typer.Argument(help="A folder that the LLM server can read.")],
    version: Annotated[int | None, typer.Option(min=1, help="[default: the live one]")] = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Write the generator's adapter in PEFT's format, and print the variables that have TGI load it."""
    with plain_errors():
        from newsweave.cli.generator import export
        from newsweave.config.settings import load_settings

        typer.echo(export(load_settings(config, data_dir=data_dir), folder, version))
