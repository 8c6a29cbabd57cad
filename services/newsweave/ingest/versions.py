"""Decides what an arriving article does to the stored one. No I/O."""

from dataclasses import dataclass

from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest, instant

REMEMBERED_FINGERPRINTS = 32


@dataclass(frozen=True)
class Stored:
    article: Article
    revision: int
    received_at: float
    fingerprints: list[str]
    link: str | None = None
    retired: bool = False


def fingerprint(article: Article) -> str:
    return digest(article.model_dump_json(exclude_defaults=True), size=8)


def supersede(stored: Stored | None, arrival: Article, now: float) -> Stored | None:
    """The new stored state, or None if the arrival repeats or is older than what is there."""
    mark = fingerprint(arrival)
    if stored is None or stored.retired:
        return Stored(_as_kept(arrival, None, now), stored.revision + 1 if stored else 1, now, [mark])
    if mark in stored.fingerprints or not _wins(arrival, stored.article):
        return None
    fingerprints = [*stored.fingerprints, mark][-REMEMBERED_FINGERPRINTS:]
    kept = _as_kept(arrival, stored.article, now)
    # Some feeds stamp every item anew on each poll, which must not undo themes and narratives.
    revised = _unmarked(kept) != _unmarked(stored.article)
    return Stored(kept, stored.revision + revised, now, fingerprints)


def withdraw(stored: Stored, now: float) -> Stored | None:
    if stored.article.status == "canceled":
        return None
    tombstone = _as_kept(Article(id=stored.article.id, status="canceled"), stored.article, now)
    return Stored(tombstone, stored.revision + 1, now, stored.fingerprints, stored.link)


def retire(stored: Stored, now: float) -> Stored:
    """Unlike a withdrawn article, one that has outlived retention may be sent again."""
    emptied = _as_kept(Article(id=stored.article.id, status="withheld"), stored.article, now)
    return Stored(emptied, stored.revision + 1, now, [], retired=True)


def _marks(article: Article) -> tuple[float | None, float | None]:
    return article.version, article.updated_at.timestamp() if article.updated_at else None


def _wins(arrival: Article, stored: Article) -> bool:
    pairs = list(zip(_marks(arrival), _marks(stored), strict=True))
    for new, old in pairs:
        if new is not None and old is not None and new != old:
            return new > old
    if arrival.status != "usable":
        # A withdrawal that is not known to be older applies to whatever is there.
        return stored.status != "canceled" or any(new is not None and old is None for new, old in pairs)
    for new, old in pairs:
        # A first issue often lacks the mark that its corrections carry.
        if (new is None) != (old is None):
            return old is None
    # With nothing to tell two texts apart, the later arrival is the correction.
    return stored.status == "usable" or (stored.status == "withheld" and _marks(stored) == (None, None))


def _unmarked(article: Article) -> Article:
    return article.model_copy(update={"version": None, "updated_at": None})


def _as_kept(arrival: Article, stored: Article | None, now: float) -> Article:
    if arrival.status != "usable":
        before = stored or arrival
        version = before.version if arrival.version is None else arrival.version
        return Article(
            id=arrival.id,
            status=arrival.status,
            version=version,
            updated_at=arrival.updated_at or before.updated_at,
        )
    # A missing or future date is fixed once, so that neither keeps an article at the top.
    ceiling = max(instant(now), arrival.embargo_until or instant(now))
    dates = (arrival.published_at, stored and stored.published_at, arrival.updated_at)
    published_at = next((date for date in dates if date and date <= ceiling), ceiling)
    return arrival.model_copy(update={"published_at": published_at})
