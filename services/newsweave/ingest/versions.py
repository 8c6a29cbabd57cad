"""Decides what an arriving article does to the stored one. No I/O."""

from dataclasses import dataclass, replace

from newsweave.config.durations import DAY
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest, instant

REMEMBERED_FINGERPRINTS = 32
CLOCKS_DIFFER_SECONDS = DAY


@dataclass(frozen=True)
class Stored:
    article: Article
    revision: int
    received_at: float
    fingerprints: list[str]
    link: str | None = None
    guid: str | None = None
    retired: bool = False


def fingerprint(article: Article) -> str:
    """Without `updated_at`, which some feeds stamp anew on every poll."""
    stamps = {"updated_at", "published_at"} if article.published_at == article.updated_at else {"updated_at"}
    return digest(article.model_dump_json(exclude_defaults=True, exclude=stamps), size=8)


def supersede(stored: Stored | None, arrival: Article, now: float) -> Stored | None:
    """The new stored state, or None if the arrival repeats or is older than what is there."""
    if arrival.updated_at and arrival.updated_at.timestamp() > now + CLOCKS_DIFFER_SECONDS:
        # It would outrank every real correction.
        arrival = arrival.model_copy(update={"updated_at": None})
    mark = fingerprint(arrival)
    if stored is None or stored.retired:
        return Stored(_as_kept(arrival, None, now), stored.revision + 1 if stored else 1, now, [mark])
    if not _wins(arrival, stored.article, is_repeat=mark in stored.fingerprints):
        return None
    fingerprints = [*(each for each in stored.fingerprints if each != mark), mark][-REMEMBERED_FINGERPRINTS:]
    if mark == stored.fingerprints[-1] and stored.article.status == "usable":
        arrival = arrival.model_copy(update={"published_at": stored.article.published_at})
    kept = _as_kept(arrival, stored.article, now)
    # A new stamp on the same text must not undo themes and narratives.
    revised = _unmarked(kept) != _unmarked(stored.article)
    return replace(
        stored, article=kept, revision=stored.revision + revised, received_at=now, fingerprints=fingerprints
    )


def withdraw(stored: Stored, now: float) -> Stored | None:
    if stored.article.status == "canceled":
        return None
    tombstone = _as_kept(Article(id=stored.article.id, status="canceled"), stored.article, now)
    return replace(stored, article=tombstone, revision=stored.revision + 1, received_at=now, retired=False)


def retire(stored: Stored, now: float) -> Stored:
    """Unlike a withdrawn article, one that has outlived retention may be sent again."""
    emptied = _as_kept(Article(id=stored.article.id, status="withheld"), stored.article, now)
    return Stored(emptied, stored.revision + 1, now, [], retired=True)


def _marks(article: Article) -> tuple[float | None, float | None]:
    return article.version, article.updated_at.timestamp() if article.updated_at else None


def _wins(arrival: Article, stored: Article, *, is_repeat: bool) -> bool:
    if is_repeat and stored.status == "canceled" and arrival.status == "usable":
        return False
    pairs = list(zip(_marks(arrival), _marks(stored), strict=True))
    for new, old in pairs:
        if new is not None and old is not None and new != old:
            return new > old
    if is_repeat:
        return False
    if arrival.status != "usable":
        # A withdrawal that is not known to be older applies to whatever is there.
        return stored.status != "canceled" or any(new is not None and old is None for new, old in pairs)
    if stored.status == "canceled":
        return False
    for new, old in pairs:
        # A first issue often lacks the mark that its corrections carry.
        if (new is None) != (old is None):
            return old is None
    # With nothing to tell two texts apart, the later arrival is the correction, or mends an embargo.
    return stored.status == "usable" or _marks(stored) == (None, None) or arrival.embargo_until is not None


def _unmarked(article: Article) -> Article:
    return article.model_copy(update={"version": None, "updated_at": None})


def _tombstone(arrival: Article, stored: Article | None, now: float) -> Article:
    """Keeps only what decides whether a later arrival is newer."""
    before = stored or arrival
    version = before.version if arrival.version is None else arrival.version
    updated_at = arrival.updated_at or before.updated_at
    if arrival.status == "canceled" and _marks(arrival) == (None, None):
        # It covers all that was written until now. Any version follows an article that had none.
        version = 0 if stored and version is None else version
        updated_at = max(instant(now), updated_at or instant(now))
    return Article(id=arrival.id, status=arrival.status, version=version, updated_at=updated_at)


def _as_kept(arrival: Article, stored: Article | None, now: float) -> Article:
    if arrival.status != "usable":
        return _tombstone(arrival, stored, now)
    # A missing or future date is fixed once, so that neither keeps an article at the top.
    ceiling = max(instant(now), arrival.embargo_until or instant(now))
    dates = (arrival.published_at, stored and stored.published_at, arrival.updated_at)
    published_at = next((date for date in dates if date and date <= ceiling), ceiling)
    return arrival.model_copy(update={"published_at": published_at})
