from typing import Annotated

import typer

from newsweave.cli.app import Config, DataDir, Host, Port, Sources, app, plain_errors


@app.command()
def up(
    sources: Annotated[list[str] | None, Sources] = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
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
