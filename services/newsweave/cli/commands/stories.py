from pathlib import Path

import typer

from newsweave.cli.app import Config, File, app, plain_errors


@app.command()
def cluster(file: File, config: Config = None) -> None:
    """Group articles into stories. Prints {"id", "story"} for each."""
    _run("cluster", file, config)


@app.command()
def verify(file: File, config: Config = None) -> None:
    """Check each {"source", "claim"}. Prints {"score", "supported", "evidence", "reason"}."""
    _run("verify", file, config)


@app.command()
def fuse(file: File, config: Config = None) -> None:
    """Write a narrative for each {"articles", "interests"}, around its first article."""
    _run("fuse", file, config)


def _run(command: str, file: Path, config: Path | None) -> None:
    with plain_errors():
        from newsweave.cli import stories
        from newsweave.config.settings import load_settings

        all_good = getattr(stories, command)(file, stories.Models(load_settings(config)))
    if not all_good:
        raise typer.Exit(1)
