from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsweave.cli.app import CACHE, Cache, Config, DataDir, File, app, evaluations, plain_errors, trainings

if TYPE_CHECKING:
    from newsweave.trainer.headlines.scoring import Bench

PAIRS = 'JSON Lines of {"title", "abstract"}.'


@app.command()
def headline(file: File, data_dir: DataDir = None, config: Config = None) -> None:
    """Write a checked headline for each {"abstract", "interests"}. Prints {"headline", "generated"}."""
    with plain_errors():
        from newsweave.cli.headlines import write
        from newsweave.config.settings import load_settings

        all_good = write(file, load_settings(config, data_dir=data_dir))
    if not all_good:
        raise typer.Exit(1)


@trainings.command("headlines")
def train_headlines(
    file: Annotated[Path | None, typer.Argument(help=f"{PAIRS} [default: the stored articles]")] = None,
    kind: Annotated[
        Literal["pretrained", "pointer"] | None,
        typer.Option(help="[default: pretrained, if that model knows the script]"),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="[default: 1, or 6 for pointer]")] = None,
    data_dir: DataDir = None,
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """Train a headline writer, and promote it if it beats the live one. Run it again to resume."""
    with plain_errors():
        from newsweave.cli.headline_training import train

        if outcome := train(file, kind, epochs, _bench(config, data_dir, cache)):
            typer.echo(outcome)


@evaluations.command("headlines")
def evaluate_headlines(
    file: Annotated[Path, typer.Argument(help=PAIRS)],
    version: Annotated[
        list[int] | None,
        typer.Option(min=0, help="0 is the untrained model. Repeat it for more. [default: the live one]"),
    ] = None,
    llm: Annotated[bool, typer.Option("--llm", help="Also try the prompted LLM.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Try the check on true and false titles instead.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many articles.")] = None,
    data_dir: DataDir = None,
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """Score headlines against the publishers' titles, and time them."""
    with plain_errors():
        from newsweave.cli.shelf import load_versions
        from newsweave.evaluation.headlines import check_report, read_pairs, report
        from newsweave.models.headlines.proposer import HEADLINES

        bench = _bench(config, data_dir, cache)
        pairs = read_pairs(file, bench.settings.llm_may_read if llm else None)[:limit]
        if check:
            typer.echo(check_report(pairs, bench))
            return
        writers = list(map(bench.proposer, load_versions(bench.settings, HEADLINES, version or ())))
        typer.echo(report(pairs, [*writers, bench.prompted()] if llm else writers, bench))


def _bench(config: Path | None, data_dir: Path | None, cache: Path) -> "Bench":
    from newsweave.cli.stories import Models
    from newsweave.config.settings import load_settings
    from newsweave.trainer.headlines.scoring import Bench
    from newsweave.trainer.worklog import Worklog

    settings = load_settings(config, data_dir=data_dir)
    return Bench(settings, Models(settings).encode, Worklog(cache / "headlines"))
