"""Moves one source's articles into a system, and reports on them."""

import logging
from collections.abc import Callable, Iterator, Sequence

from newsweave.ingest.formats import Unreadable
from newsweave.ingest.sources import Feed, File
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Receipt

log = logging.getLogger(__name__)
CHUNK_ARTICLES = 128
CHUNK_CHARACTERS = 1_000_000
PROBLEMS_SHOWN = 20


def import_source(source: File | Feed, send: Callable[[Sequence[Article]], Receipt]) -> bool:
    """False if the source, or any item of it, was refused."""
    try:
        reading = source.read()
    except Unreadable as error:
        log.error("%s: %s", source, error)
        return False
    total = Receipt(skipped=reading.skipped, errors=reading.errors)
    for chunk in _chunks(reading.articles):
        receipt = send(chunk)
        total.accepted += receipt.accepted
        total.updated += receipt.updated
        total.unchanged += receipt.unchanged
        total.errors += receipt.errors
    for outcome, problems in (("skipped", total.skipped), ("refused", total.errors)):
        for problem in problems[:PROBLEMS_SHOWN]:
            log.warning("%s: %s %s", source, outcome, problem)
    log.info(
        "%s: %d accepted, %d updated, %d unchanged, %d skipped, %d refused",
        *(source, total.accepted, total.updated, total.unchanged, len(total.skipped), len(total.errors)),
    )
    return not total.errors


def _chunks(articles: Sequence[Article]) -> Iterator[list[Article]]:
    chunk: list[Article] = []
    characters = 0
    for article in articles:
        chunk.append(article)
        characters += len(article.title) + len(article.abstract) + len(article.body)
        if len(chunk) == CHUNK_ARTICLES or characters > CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
