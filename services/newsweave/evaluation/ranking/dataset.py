from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_ABSTRACT, MAX_LABEL, MAX_TITLE, instant
from newsweave.scoring.log import Act, Listing, Log

CLICK_DELAY_SECONDS = 60


@dataclass(frozen=True)
class Dataset:
    """`log.listings` are `train` and `test` together. `test` keeps its file's order."""

    layout: str
    articles: dict[str, Article]
    log: Log
    train: Sequence[Listing]
    test: Sequence[Listing]
    sentiments: dict[str, str] = field(default_factory=dict)


def logged(listings: Sequence[Listing]) -> Log:
    """The events of a benchmark, which records no time for a click."""
    return Log(
        [Act(each.time, each.reader_id, each.article_ids) for each in listings],
        [
            Act(each.time + CLICK_DELAY_SECONDS, each.reader_id, each.clicked)
            for each in listings
            if each.clicked
        ],
        listings,
    )


def article(
    article_id: str, title: str, abstract: str, categories: Iterable[str], published_at: float | None = None
) -> Article:
    return Article(
        id=article_id,
        title=title[:MAX_TITLE] if title or abstract else article_id,
        abstract=abstract[:MAX_ABSTRACT],
        category="/".join(filter(None, categories))[:MAX_LABEL] or None,
        published_at=None if published_at is None else instant(published_at),
    )


def dated(articles: dict[str, Article], listings: Iterable[Listing]) -> dict[str, Article]:
    """The articles that the listings use. As in ingest, an undated one counts from when it is first met."""
    read: dict[str, float] = {}
    shown: dict[str, float] = {}
    histories = set()
    for listing in sorted(listings, key=lambda each: each.time):
        if listing.history and listing.history not in histories:
            histories.add(listing.history)
            for each, time in zip(listing.history.article_ids, listing.history.times, strict=True):
                read[each] = min(time, read.get(each, time))
        # The date is fixed at the first showing, or a later history would change a score already given.
        for each in listing.article_ids:
            if each not in shown:
                shown[each] = min(listing.time, read.get(each, listing.time))
    return {
        each: found if found.published_at else found.model_copy(update={"published_at": instant(time)})
        for each, time in (read | shown).items()
        if (found := articles.get(each))
    }
