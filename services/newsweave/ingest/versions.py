"""Decides what an arriving article does to the stored one. No I/O."""

from dataclasses import dataclass

from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest, instant

REMEMBERED_FINGERPRINTS = 32
_UNORDERED = (-1, float("-inf"))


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
    return Stored(_as_kept(arrival, stored.article, now), stored.revision + 1, now, fingerprints)


def withdraw(stored: Stored, now: float) -> Stored | None:
    if stored.article.status == "canceled":
        return None
    tombstone = _as_kept(Article(id=stored.article.id, status="canceled"), stored.article, now)
    return Stored(tombstone, stored.revision + 1, now, stored.fingerprints, stored.link)


def retire(stored: Stored, now: float) -> Stored:
    """Unlike a withdrawn article, one that has outlived retention may be sent again."""
    emptied = _as_kept(Article(id=stored.article.id, status="withheld"), stored.article, now)
    return Stored(emptied, stored.revision + 1, now, [], retired=True)


def _order(article: Article) -> tuple[int, float]:
    return (
        _UNORDERED[0] if article.version is None else article.version,
        article.updated_at.timestamp() if article.updated_at else _UNORDERED[1],
    )


def _wins(arrival: Article, stored: Article) -> bool:
    new, old = _order(arrival), _order(stored)
    if new > old:
        return True
    if stored.status == "canceled":
        return False
    if arrival.status != "usable":
        # A withdrawal that names no version applies to whichever is there.
        return new in (old, _UNORDERED)
    # With nothing to tell two texts apart, the later arrival is the correction.
    return new == old and (stored.status == "usable" or old == _UNORDERED)


def _as_kept(arrival: Article, stored: Article | None, now: float) -> Article:
    if arrival.status != "usable":
        latest = max(arrival, stored or arrival, key=_order)
        return Article(
            id=arrival.id, status=arrival.status, version=latest.version, updated_at=latest.updated_at
        )
    # A missing or future date is fixed once, so that neither keeps an article at the top.
    ceiling = max(instant(now), arrival.embargo_until or instant(now))
    dates = (arrival.published_at, stored and stored.published_at, arrival.updated_at)
    published_at = next((date for date in dates if date and date <= ceiling), ceiling)
    return arrival.model_copy(update={"published_at": published_at})
