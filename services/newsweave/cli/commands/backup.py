from pathlib import Path
from typing import Annotated

import typer

from newsweave.cli.app import Config, DataDir, app, plain_errors

Old = Annotated[
    list[str] | None,
    typer.Option(
        "--from",
        metavar="OLD",
        help="The old data folder, its log of tombstones or the old database's URL, for later withdrawals "
        "and erasures. The folder that was backed up, `tombstone_dir` and Kafka are read without it.",
    ),
]


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to create.")],
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Copy the data folder, or the cluster's database if one is set, while the system runs."""
    with plain_errors():
        from newsweave.config.settings import load_settings
        from newsweave.storage.backup import store_of, write_backup

        store = store_of(load_settings(config), data_dir)
        write_backup(store, file)
    typer.echo(f"Backed up {store} to {file}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup.", exists=True, dir_okay=False)],
    old: Old = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Fill a new data folder, or an empty cluster database if one is set, from a backup."""
    _restore(file, old, data_dir, config)


@app.command()
def recover(old: Old = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Finish a restore made by other means: apply later withdrawals and erasures, and skip used ids."""
    _restore(None, old, data_dir, config)


@app.command()
def compact(data_dir: DataDir = None, config: Config = None) -> None:
    """Rewrite the database's files, so that they keep no trace of deleted rows. Requests wait meanwhile."""
    with plain_errors():
        from newsweave.cli.upkeep import compact_store
        from newsweave.config.settings import load_settings

        compact_store(load_settings(config, data_dir=data_dir))
    typer.echo("The database has been rewritten.")


def _restore(file: Path | None, old: list[str] | None, data_dir: Path | None, config: Path | None) -> None:
    with plain_errors():
        from newsweave.cli import restore
        from newsweave.config.settings import load_settings
        from newsweave.storage.backup import store_of

        settings = load_settings(config)
        store = store_of(settings, data_dir)
        report = restore.restore(settings, store, file, old or [])
    typer.echo("\n".join([f"Restored {store} from {file}." if file else f"Recovered {store}.", *report]))
