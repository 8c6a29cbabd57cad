import json
from pathlib import Path
from typing import Annotated, Any

import typer

from newsweave.cli.app import CACHE, Cache, Config, DataDir, evaluations, plain_errors

Folder = Annotated[
    Path,
    typer.Argument(
        metavar="[DIR]", help="Holds stories/, neus/, faithfulness/ and multi-news.jsonl.", show_default=True
    ),
]
Refit = Annotated[bool, typer.Option("--refit", help="Also fit the coefficients again, and print them.")]
DEFAULT_FOLDER = Path("../shared/data")


@evaluations.command()
def stories(
    folder: Folder = DEFAULT_FOLDER,
    refit: Annotated[
        bool, typer.Option("--refit", help="First fit the coefficients again, in place.")
    ] = False,
    config: Config = None,
) -> None:
    """B-cubed F1 of stories, and whether fused sources report one event."""
    _report("stories", folder, config, refit=refit)


@evaluations.command()
def analysis(
    refit: Annotated[bool, typer.Option("--refit", help="First train the tagger again, in place.")] = False,
    config: Config = None,
) -> None:
    """The tagger's F1 on the labelled articles that it was not trained on."""
    with plain_errors():
        from newsweave.config.settings import load_settings
        from newsweave.evaluation.analysis.report import report

        typer.echo(json.dumps(report(load_settings(config), refit), indent=2))


@evaluations.command()
def verifier(
    folder: Folder = DEFAULT_FOLDER,
    refit: Annotated[bool, typer.Option("--refit", help="First calibrate it again, in place.")] = False,
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """The checker's accuracy on labelled claims."""
    _report("verifier", folder, config, refit=refit, cache=cache)


@evaluations.command()
def narratives(
    folder: Folder = DEFAULT_FOLDER,
    generated: Annotated[int, typer.Option(min=0, help="Stories of each set for the LLM to write.")] = 60,
    judge: Annotated[
        str, typer.Option(help="An NLI model other than the checker.")
    ] = "facebook/bart-large-mnli",
    readers: Annotated[int, typer.Option(min=0, help="Simulated readers who share narratives.")] = 10_000,
    generator: Annotated[
        list[int] | None,
        typer.Option(
            min=0, help="Run GNR's experiments on this version instead; 0 is the base model. Repeatable."
        ),
    ] = None,
    cases: Annotated[int, typer.Option(min=1, help="With --generator, at most so many.")] = 200,
    ablations: Annotated[int, typer.Option(min=0, help="Vary the sources and reader of so many cases.")] = 0,
    data_dir: DataDir = None,
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """ROUGE, a second model's view of generated sentences, and generations for each narrative shown."""
    if generator:
        with plain_errors():
            from newsweave.cli.generator import evaluate
            from newsweave.config.settings import load_settings

            settings = load_settings(config, data_dir=data_dir)
            for part in evaluate(settings, folder, generator, cases, ablations, cache):
                typer.echo(part)
        return
    _report("narratives", folder, config, generated=generated, judge=judge, readers=readers)


def _report(name: str, folder: Path, config: Path | None, **options: Any) -> None:
    with plain_errors():
        from newsweave.cli.stories import Models
        from newsweave.config.settings import load_settings
        from newsweave.evaluation.stories import reports

        figures = getattr(reports, name)(folder, Models(load_settings(config)), **options)
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 4))
    typer.echo(json.dumps(rounded, indent=2))
