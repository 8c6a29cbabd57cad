from pathlib import Path
from typing import Annotated

import typer

from newsweave.cli.app import CACHE, Cache, Config, evaluations, plain_errors, trainings
from newsweave.config.errors import SetupError

Data = Annotated[
    Path, typer.Argument(metavar="DIR", help="MIND, EB-NeRD, or your own articles.* and events.*.")
]


@evaluations.command()
def ranking(
    folder: Data,
    predictions: Annotated[
        Path | None, typer.Option(help="Gets the first ranker's scores, as JSON Lines.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(help="A ranker to run, such as default or untrained. Repeat it for more."),
    ] = None,
    llm_themes: Annotated[
        int, typer.Option(min=0, help="Also try the LLM's themes, on this many articles.")
    ] = 0,
    out: Annotated[Path, typer.Option(help="Gets report.json, report.md and plots.")] = Path(
        "ranking-report"
    ),
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """Replay logged impressions in time order, and compare our ranker with published ones."""
    with plain_errors():
        from newsweave.config.settings import load_settings
        from newsweave.evaluation.ranking.report import headline
        from newsweave.evaluation.ranking.run import evaluate

        report = evaluate(
            load_settings(config),
            folder,
            out=out,
            cache=cache,
            only=only or (),
            predictions=predictions,
            llm_articles=llm_themes,
        )
    typer.echo(f"{headline(report)}\n\nThe full report is {out / 'report.md'}.")


@trainings.command()
def encoder(
    folder: Data,
    out: Annotated[Path, typer.Option(help="A new folder, which NEWSWEAVE_ENCODER_MODEL can then name.")],
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    cache: Cache = CACHE,
    config: Config = None,
) -> None:
    """Fine-tune the text encoder on the clicks of the training part. Takes hours without a GPU."""
    with plain_errors():
        from newsweave.config.settings import load_settings
        from newsweave.evaluation.ranking.contestants import Field
        from newsweave.evaluation.ranking.layouts import read_dataset
        from newsweave.evaluation.ranking.vectors import CachedEncoder, choose_encoder, embed_all
        from newsweave.trainer.ranker.fine_tuning import fine_tune

        if out.is_file() or any(out.glob("*")):
            raise SetupError(f"{out} is not empty. An encoder is known by its name, so give it a new one.")
        dataset = read_dataset(folder)
        out.mkdir(parents=True, exist_ok=True)  # Now, and not after hours of work.
        name = choose_encoder(load_settings(config), dataset.articles)
        field = Field(dataset, embed_all(CachedEncoder(name, cache), dataset.articles), {})
        if not field.examples:
            raise SetupError(f"{folder} has no earlier lists to learn from.")
        fine_tune(name, field.corpus, field.examples, epochs, out)
    typer.echo(f"The encoder is in {out}.")
