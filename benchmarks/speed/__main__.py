"""Run from the repository's root: python -m benchmarks.speed --help"""

import importlib
import pkgutil
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed import paths
from benchmarks.speed.comparison import HEADING

PATHS = [module.name for module in pkgutil.iter_modules(paths.__path__)]


def main(
    chosen: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(PATHS)}.")] = None,
    news: Annotated[Path, typer.Option(exists=True, help="The evaluation data.")] = Path("../shared/data"),
) -> None:
    """Time each path beside its baseline, and print a Markdown table. Endurance runs only if named."""
    if unknown := set(chosen or ()) - set(PATHS):
        raise typer.BadParameter(f"No such path: {', '.join(sorted(unknown))}")
    typer.echo(HEADING)
    for name in chosen or [each for each in PATHS if each != "endurance"]:
        for comparison in importlib.import_module(f"{paths.__name__}.{name}").measure(news):
            typer.echo(comparison.row())


typer.run(main)
