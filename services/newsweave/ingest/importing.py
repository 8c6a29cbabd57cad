"""Moves one source's items into a system, with progress, and reports on them."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from newsweave.config.settings import Settings
from newsweave.ingest.formats import Unreadable, read_interactions
from newsweave.ingest.formats.likeness import guid_of
from newsweave.ingest.replays import Origin
from newsweave.ingest.sources import Feed, File
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Receipt
from newsweave.schemas.interaction import Interaction

log = logging.getLogger(__name__)
Item = TypeVar("Item", Article, Interaction)
# Takes a chunk of articles, whether their ids are a feed's GUIDs, and where they were read.
SendArticles = Callable[[Sequence[Article], bool, Origin], Receipt]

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
    # All that the source says of one article is judged together, as are a feed's GUIDs.
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, article in enumerate(reading.articles):
        places[article.id].append(place)
    chunks = _chunks(reading.articles, places.values(), CHUNK_GUIDS if reading.guids else CHUNK_ARTICLES)
    total = _send_all(
        source, reading.articles, chunks, lambda chunk: send(chunk, reading.guids, source.origin)
    )
    if not reading.guids:
        for article_id in dict.fromkeys(total.ids):
            if (given := guid_of(article_id)) != article_id and article_id not in places:
                log.warning("%s: another source has the id %s, so this one is %s", source, given, article_id)
    return _report(source, reading.completing(total))


def import_interactions(source: File, send: Callable[[Sequence[Interaction]], Receipt]) -> bool:
    try:
        interactions, errors = read_interactions(source.content())
    except Unreadable as error:
        log.error("%s: %s", source, error)
        return False
    chunks = _chunks(interactions, ([place] for place in range(len(interactions))), CHUNK_INTERACTIONS)
    total = _send_all(source, interactions, chunks, send)
    total.errors = errors + total.errors
    return _report(source, total)


def _send_all(
    source: File | Feed, items: Sequence[Item], chunks: list[list[int]], send: Callable[[list[Item]], Receipt]
) -> Receipt:
    console, total = Console(stderr=True), Receipt()
    show_bar = console.is_terminal and len(chunks) > 1
    for done, chunk in enumerate(
        track(chunks, "Importing", console=console, transient=True, disable=not show_bar), 1
    ):
        receipt = send([items[place] for place in chunk])
        receipt.errors = [each.model_copy(update={"index": chunk[each.index]}) for each in receipt.errors]
        total.add(receipt)
        if not show_bar and done % CHUNKS_BETWEEN_LOG_LINES == 0:
            log.info("%s: %d%%", source, 100 * done // len(chunks))
    return total


def _report(source: File | Feed, total: Receipt) -> bool:
    for outcome, problems in (("skipped", total.skipped), ("refused", total.errors)):
        for problem in problems:
            log.warning("%s: %s %s", source, outcome, problem)
    log.info("%s: %s", source, total)
    return not total.errors


def _chunks(items: Sequence[Item], groups: Iterable[list[int]], most: int) -> list[list[int]]:
    """The items' places. A group is split only if it would make a request too large."""
    chunks: list[list[int]] = []
    size = 0
    for group in groups:
        for place in group:
            stretch = 1 if place == group[0] else 3
            if not chunks or len(chunks[-1]) >= most * stretch or size > CHUNK_BYTES * stretch:
                chunks.append([])
                size = 0
            chunks[-1].append(place)
            size += len(items[place].model_dump_json().encode())
    return chunks
