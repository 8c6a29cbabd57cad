"""The steps of `newsweave eval ranking`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.evaluation.ranking.benchmark import compete, summary
from newsweave.evaluation.ranking.contestants import LLM_THEMES, NOTES, Field
from newsweave.evaluation.ranking.layouts import read_dataset
from newsweave.evaluation.ranking.llm_themes import llm_themes
from newsweave.evaluation.ranking.report import write_report
from newsweave.evaluation.ranking.sentiment import estimated_sentiments
from newsweave.evaluation.ranking.vectors import CachedEncoder, choose_encoder, embed_all
from newsweave.models.device import HALF_THREADS, use_threads


def evaluate(
    settings: Settings,
    folder: Path,
    *,
    out: Path,
    cache: Path,
    only: Sequence[str] = (),
    predictions: Path | None = None,
    llm_articles: int = 0,
) -> dict[str, Any]:
    """Raises `SetupError`."""
    if unknown := [name for name in only if name not in NOTES]:
        raise SetupError(f"There is no ranker {unknown[0]}. There are: {', '.join(NOTES)}")
    dataset = read_dataset(folder)
    _check_writable(out, cache, predictions)
    encoder = CachedEncoder(choose_encoder(settings, dataset.articles), cache)
    entries = embed_all(encoder, dataset.articles)
    themes = llm_themes(settings, dataset, llm_articles, cache)
    rethemed = embed_all(encoder, {each: dataset.articles[each] for each in themes}, themes)
    sentiments = dataset.sentiments or estimated_sentiments(encoder, entries)

    use_threads(HALF_THREADS)
    field = Field(dataset, entries, entries | rethemed)
    names = dict.fromkeys([*(only or NOTES), *([LLM_THEMES] if themes else [])])
    contestants = {name: contestant for name in names if (contestant := field.prepare(name))}
    if next(iter(names)) not in contestants:
        raise SetupError(f"{folder} has too few earlier lists to train {next(iter(names))}.")
    results = compete(field, contestants, sentiments)

    if predictions:
        with predictions.open("w", encoding="utf-8") as file:
            for listing in dataset.test:
                scores = results.predictions[listing].tolist() if listing.article_ids else []
                file.write(json.dumps({"impression_id": listing.id, "scores": scores}) + "\n")
    themed = [each in themes for listing in dataset.test for each in listing.article_ids]
    report = {
        "layout": dataset.layout,
        "encoder": encoder.name,
        "sentiment": "the data's own" if dataset.sentiments else "model-labelled, from the text vectors",
        "llm_themed_share": round(100 * sum(themed) / max(len(themed), 1), 1),
    } | summary(results)
    write_report(report, out)
    return report


def _check_writable(out: Path, cache: Path, predictions: Path | None) -> None:
    """Now, and not after minutes of work."""
    for folder in (out, cache, *([predictions.parent] if predictions else [])):
        folder.mkdir(parents=True, exist_ok=True)
    for file in filter(None, (out / "report.json", predictions)):
        file.open("a").close()
