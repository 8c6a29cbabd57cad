from pathlib import Path
from typing import Annotated

import typer

from newsweave.cli.app import Config, Sources, app, plain_errors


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
    with plain_errors():
        from newsweave.cli.up import serve
        from newsweave.config.settings import load_settings
        from newsweave.ingest.sources import SAMPLE, find_sources
        from newsweave.ingest.startup import subscribed_to

        settings = load_settings(config, data_dir=data_dir, host=host, port=port)
        found = find_sources([str(SAMPLE)] * sample + (sources or []))
        serve(subscribed_to(settings, found), found)
