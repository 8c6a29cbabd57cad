"""From an accepted article to a recommendable one, beside the encoder's library alone."""

import sys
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
from benchmarks.speed.traffic.streamed import Cost
from newsweave.config.settings import Settings
from newsweave.ingest.formats import read_articles
from newsweave.models.download import model_folder
from newsweave.storage.entries import OPENING_CHARACTERS

BATCH = 500
WARM_UP = 10


def measure(news: Path) -> Iterator[Comparison]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(model_folder(Settings().encoder_model, "encoder_model"))
    short = items_of_a_sentence(news)
    warm_up = short[-WARM_UP:]
    _encoding_cost(model, warm_up)
    inputs = [
        ("items of a sentence or two", short[:200]),
        ("items of a sentence or two", short[:3_000]),
        ("titles with leads", titles_with_leads(news)),
        ("whole articles", whole_articles(news)),
    ]
    for kind, items in inputs:
        with TemporaryDirectory() as folder, running(Path(folder)) as server:
            posted_cost(server, "/v1/articles?bulk=true", warm_up, BATCH)
            ours = posted_cost(server, "/v1/articles?bulk=true", items, BATCH)
        theirs, given = _encoding_cost(model, items), f"{len(items):,} {kind}"
        each = " against ".join(f"{cost.cpu_seconds / len(items) * 1e3:.1f}" for cost in (ours, theirs))
        print(f"CPU milliseconds an article, {given}: {each}", file=sys.stderr)
        rates = len(items) / ours.seconds, len(items) / theirs.seconds
        yield Comparison("Article to recommendable", given, *rates, "a second", at_least=2)


def _encoding_cost(model: Any, items: Sequence[Item]) -> Cost:
    """Of each article's opening alone, though Newsweave also encodes its themes."""
    articles = read_articles(as_lines(items)).articles
    texts = [each.opening(OPENING_CHARACTERS) for each in articles]
    began, spent = time.perf_counter(), time.process_time()
    model.encode(texts)
    return Cost(time.perf_counter() - began, time.process_time() - spent)
