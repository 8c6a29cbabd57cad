from typing import Annotated

import typer

from newsweave.cli.app import Config, Sources, app, plain_errors
from newsweave.cli.remote import ApiKey, Url, local_url
from newsweave.config.errors import SetupError


@app.command()
def ingest(
    sources: Annotated[list[str], Sources],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the items as JSON Lines instead.")
    ] = False,
    bulk: Annotated[bool, typer.Option("--bulk", help="These are past articles: notify nobody.")] = False,
    events: Annotated[bool, typer.Option("--events", help="The files hold clicks and impressions.")] = False,
    url: Url = None,
    port: Annotated[int | None, typer.Option(help="Its port, if on this machine. [default: 8000]")] = None,
    api_key: ApiKey = None,
    config: Config = None,
) -> None:
    """Send articles to a running system. Exits with 1 if anything was refused."""
    with plain_errors():
        from newsweave.cli.ingest import Client, print_items
        from newsweave.config.settings import load_settings
        from newsweave.ingest.importing import import_articles, import_interactions
        from newsweave.ingest.sources import File, find_sources

        settings = load_settings(config, port=port)
        client = Client(url or local_url(settings), api_key, bulk)
        outcomes = []
        for source in find_sources(sources):
            if not events:
                outcomes.append(
                    import_articles(source, settings, print_items if dry_run else client.send_articles)
                )
            elif isinstance(source, File):
                outcomes.append(
                    import_interactions(source, print_items if dry_run else client.send_interactions)
                )
            else:
                raise SetupError(f"{source}: --events reads files, not URLs")
    if not all(outcomes):
        raise typer.Exit(1)
