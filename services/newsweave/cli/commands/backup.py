from pathlib import Path
from typing import Annotated

import typer

from newsweave.cli.app import Config, DataDir, app, plain_errors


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
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Fill a new data folder, or an empty cluster database if one is set, from a backup."""
    with plain_errors():
        from newsweave.config.settings import load_settings
        from newsweave.storage.backup import store_of

        store = store_of(load_settings(config), data_dir)
        store.restore(file)
    typer.echo(f"Restored {store} from {file}.")
