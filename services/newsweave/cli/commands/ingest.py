from typing import Annotated

import typer

from newsweave.cli.app import Config, Sources, app, plain_errors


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
    with plain_errors():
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
