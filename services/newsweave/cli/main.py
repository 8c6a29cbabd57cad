"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from newsweave.config.errors import SetupError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

Sources = typer.Argument(metavar="SOURCE...", help="Files, folders or feed URLs.")
Config = Annotated[Path | None, typer.Option(help="A TOML settings file. [default: newsweave.toml]")]


@app.callback()
def main() -> None:
    """Newsweave turns articles and clicks into personal feeds of cited, checked narratives."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("newsweave").setLevel(logging.INFO)


@app.command()
def up(
    sources: Annotated[list[str] | None, Sources] = None,
    data_dir: Annotated[
        Path | None, typer.Option(help="Where all state is kept. [default: newsweave-data]")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="Any but loopback needs API keys. [default: 127.0.0.1]")
    ] = None,
    port: Annotated[int | None, typer.Option(help="[default: 8000]")] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Also load the fictional sample articles.")
    ] = False,
    config: Config = None,
) -> None:
    """Run every service in this process. Feed URLs are polled for as long as it runs."""
    with _plain_errors():
        from newsweave.cli.up import serve
        from newsweave.config.settings import load_settings
        from newsweave.ingest.sources import SAMPLE, find_sources

        settings = load_settings(config, data_dir=data_dir, host=host, port=port)
        serve(settings, find_sources([str(SAMPLE)] * sample + (sources or [])))


@app.command()
def ingest(
    sources: Annotated[list[str], Sources],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the articles as JSON Lines instead.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(envvar="NEWSWEAVE_URL", help="The running system. [default: this machine]")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Its port, if on this machine. [default: 8000]")] = None,
    api_key: Annotated[str | None, typer.Option(envvar="NEWSWEAVE_API_KEY", help="A key's secret.")] = None,
    config: Config = None,
) -> None:
    """Send articles to a running system. Exits with 1 if anything was refused."""
    with _plain_errors():
        from newsweave.cli.ingest import poster, print_articles
        from newsweave.config.settings import load_settings
        from newsweave.ingest.importing import import_source
        from newsweave.ingest.sources import find_sources

        send = (
            print_articles
            if dry_run
            else poster(url or f"http://127.0.0.1:{load_settings(config, port=port).port}", api_key)
        )
        outcomes = [import_source(source, send) for source in find_sources(sources)]
    if not all(outcomes):
        raise typer.Exit(1)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from None
