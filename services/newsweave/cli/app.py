"""The root command, and the options that commands share."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from newsweave.config.errors import SetupError, Unavailable

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

evaluations = typer.Typer(no_args_is_help=True, help="Measure quality on labelled data.")
trainings = typer.Typer(no_args_is_help=True, help="Train a model once.")
app.add_typer(evaluations, name="eval")
app.add_typer(trainings, name="train")

Sources = typer.Argument(metavar="SOURCE...", help="Files, folders or feed URLs.")
Config = Annotated[Path | None, typer.Option(help="A TOML settings file. [default: newsweave.toml]")]
DataDir = Annotated[Path | None, typer.Option(help="Where all state is kept. [default: newsweave-data]")]
Host = Annotated[str | None, typer.Option(help="Any but loopback needs API keys. [default: 127.0.0.1]")]
Port = Annotated[int | None, typer.Option(help="[default: 8000]")]
File = Annotated[Path, typer.Argument(metavar="FILE", help="JSON Lines, or - for the standard input.")]
CACHE = Path("~/.cache/newsweave")
Cache = Annotated[
    Path,
    typer.Option(
        envvar="NEWSWEAVE_CACHE",
        callback=lambda folder: folder.expanduser(),
        help="Keeps text vectors, models' answers and checkpoints between runs.",
    ),
]


@app.callback()
def main() -> None:
    """Newsweave turns articles and clicks into personal feeds of cited, checked narratives."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Threads that spin make a model several times slower whenever other work shares its cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Ranking multiplies small matrices, for which waking a second thread takes longer than the work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("newsweave").setLevel(logging.INFO)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (SetupError, Unavailable) as error:
        _fail(str(error))
    except OSError as error:
        if error.filename is None:
            raise
        _fail(f"{error.filename}: {error.strerror}")


def _fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2) from None
