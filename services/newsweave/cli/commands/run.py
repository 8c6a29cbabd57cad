from pathlib import Path
from typing import Annotated, Literal

import typer

from newsweave.cli.app import Config, DataDir, Host, Port, app, plain_errors


@app.command()
def run(
    service: Annotated[
        str,
        typer.Argument(
            help="ingest, themes, embedding, relations, profiles, ranking, narratives, "
            "delivery, trainer or relay."
        ),
    ],
    runner: Annotated[Literal["aiokafka", "faust"], typer.Option(help="What reads Kafka.")] = "aiokafka",
    host: Host = None,
    port: Port = None,
    config: Config = None,
) -> None:
    """Run one replica of one service, on Kafka and PostgreSQL."""
    with plain_errors():
        from newsweave.cli.replica import run_replica
        from newsweave.config.settings import load_settings

        run_replica(service, load_settings(config, host=host, port=port), runner)


@app.command()
def migrate(
    topics: Annotated[bool, typer.Option(help="Otherwise the relay creates them as it starts.")] = True,
    config: Config = None,
) -> None:
    """Create or upgrade a cluster's tables and topics. Waits for servers that are down."""
    with plain_errors():
        from newsweave.cli.upkeep import migrate_cluster
        from newsweave.config.settings import load_settings

        migrate_cluster(load_settings(config), with_topics=topics)
    typer.echo("The tables and topics are ready." if topics else "The tables are ready.")


@app.command()
def reindex(config: Config = None) -> None:
    """Rebuild a cluster's Qdrant collection from the database, while it runs."""
    with plain_errors():
        from newsweave.cli.upkeep import reindex_cluster
        from newsweave.config.settings import load_settings

        typer.echo(f"The index holds {reindex_cluster(load_settings(config))} articles.")


@app.command()
def reembed(
    switch: Annotated[bool, typer.Option("--switch", help="Then switch. Stop the services first.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Encode the stored articles with NEWSWEAVE_ENCODER_MODEL, beside the vectors in use."""
    with plain_errors():
        from newsweave.cli.upkeep import stage_encoder, switch_to_encoder
        from newsweave.config.settings import load_settings

        settings = load_settings(config, data_dir=data_dir)
        (switch_to_encoder if switch else stage_encoder)(settings)
    typer.echo(
        f"{settings.encoder_model} is in use." if switch else "Now stop the services, and add --switch."
    )


@app.command()
def gateway_config(
    folder: Annotated[Path, typer.Argument(help="Gets nginx.conf, and later nginx's own temporary files.")],
    listen: Annotated[str, typer.Option(help="The gateway's address.")] = "127.0.0.1:8000",
    upstream: Annotated[
        list[str] | None, typer.Option(help="SERVICE=HOST:PORT, once a replica. [default: SERVICE:8000]")
    ] = None,
    config: Config = None,
) -> None:
    """Write an nginx configuration that sends each route to the service that owns it."""
    with plain_errors():
        from newsweave.cli.gateway import write_gateway_config
        from newsweave.config.settings import load_settings

        write_gateway_config(load_settings(config), listen, upstream or [], folder)
