"""From an accepted article to a recommendable one, beside the encoder's library alone."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.speed.comparison import Comparison
from benchmarks.speed.embedded import running
from benchmarks.speed.traffic.articles import items_of_a_sentence, titles_with_leads, whole_articles
from benchmarks.speed.traffic.events import Item, as_lines
from benchmarks.speed.traffic.posted import posted_cost
from newsweave.config.settings import Settings
from newsweave.ingest.formats import read_articles
from newsweave.models.article_texts import article_texts
from newsweave.models.download import model_folder
from newsweave.themes.keyphrases import keyphrase_themes

BATCH = 500
WARM_UP = 10


def measure(news: Path) -> Iterator[Comparison]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(model_folder(Settings().encoder_model, "encoder_model"))
    short = items_of_a_sentence(news)
    warm_up = short[-WARM_UP:]
    _encoding_seconds(model, warm_up)
    inputs = {
        "items of a sentence or two": short[:200],
        "such items": short[:3_000],
        "titles with leads": titles_with_leads(news),
        "whole articles": whole_articles(news),
    }
    for kind, items in inputs.items():
        with TemporaryDirectory() as folder, running(Path(folder)) as server:
            posted_cost(server, "/v1/articles?bulk=true", warm_up, BATCH)
            ours = posted_cost(server, "/v1/articles?bulk=true", items, BATCH).seconds
        rates = len(items) / ours, len(items) / _encoding_seconds(model, items)
        yield Comparison("Article to recommendable", f"{len(items):,} {kind}", *rates, "a second", at_least=2)


def _encoding_seconds(model: Any, items: Sequence[Item]) -> float:
    """Of the very texts that Newsweave encodes: each article's opening, and its themes."""
    articles = read_articles(as_lines(items)).articles
    texts = [text for each in articles for text in article_texts(each, keyphrase_themes(each))]
    began = time.perf_counter()
    model.encode(texts)
    return time.perf_counter() - began
