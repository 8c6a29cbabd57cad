"""Moves one source's items into a system, with progress, and reports on them."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from newsweave.config.settings import Settings
from newsweave.ingest.formats import Unreadable, read_interactions
from newsweave.ingest.sources import Feed, File
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Receipt
from newsweave.schemas.interaction import Interaction

log = logging.getLogger(__name__)
Item = TypeVar("Item", Article, Interaction)
# Takes a chunk of articles, and whether their ids are a feed's GUIDs.
SendArticles = Callable[[Sequence[Article], bool], Receipt]

CHUNK_ARTICLES = 128
CHUNK_GUIDS = 1_000
CHUNK_INTERACTIONS = 2_000
CHUNK_BYTES = 4_000_000
CHUNKS_BETWEEN_LOG_LINES = 20


def import_articles(source: File | Feed, settings: Settings, send: SendArticles) -> bool:
    """False if the source, or any item of it, was refused."""
    try:
        reading = source.read(settings)
    except Unreadable as error:
        log.error("%s: %s", source, error)
        return False
    # A feed's GUIDs are judged against each other, so they travel together.
    chunks = _chunks(reading.articles, CHUNK_GUIDS if reading.guids else CHUNK_ARTICLES)
    return _send_all(source, chunks, lambda chunk: send(chunk, reading.guids), reading.completing(Receipt()))


def import_interactions(source: File, send: Callable[[Sequence[Interaction]], Receipt]) -> bool:
    try:
        interactions, errors = read_interactions(source.content())
    except Unreadable as error:
        log.error("%s: %s", source, error)
        return False
    return _send_all(source, _chunks(interactions, CHUNK_INTERACTIONS), send, Receipt(errors=errors))


def _send_all(
    source: File | Feed, chunks: list[list[Item]], send: Callable[[list[Item]], Receipt], total: Receipt
) -> bool:
    console = Console(stderr=True)
    show_bar = console.is_terminal and len(chunks) > 1
    for done, chunk in enumerate(
        track(chunks, "Importing", console=console, transient=True, disable=not show_bar), 1
    ):
        receipt = send(chunk)
        total.accepted += receipt.accepted
        total.updated += receipt.updated
        total.unchanged += receipt.unchanged
        total.errors += receipt.errors
        if not show_bar and done % CHUNKS_BETWEEN_LOG_LINES == 0:
            log.info("%s: %d%%", source, 100 * done // len(chunks))
    for outcome, problems in (("skipped", total.skipped), ("refused", total.errors)):
        for problem in problems:
            log.warning("%s: %s %s", source, outcome, problem)
    log.info("%s: %s", source, total)
    return not total.errors


def _chunks(items: Sequence[Item], most: int) -> list[list[Item]]:
    chunks: list[list[Item]] = []
    size = 0
    for item in items:
        if not chunks or len(chunks[-1]) == most or size > CHUNK_BYTES:
            chunks.append([])
            size = 0
        chunks[-1].append(item)
        size += len(item.model_dump_json().encode())
    return chunks
