"""Decides what an arriving article does to the stored one. No I/O.

`version` orders two forms of an article, and then `updated_at`. Where they leave the order in doubt, a
withdrawal or an embargo wins, and otherwise the later arrival.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from newsweave.config.durations import DAY
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest, instant

REMEMBERED_FINGERPRINTS = 32
CLOCKS_DIFFER_SECONDS = DAY

# What describes a text and is no part of it. The released version's fingerprints lack these.
ANNOTATIONS = {"genre", "paywalled", "spans"}

Order = Literal["earlier", "in doubt", "later"]


@dataclass(frozen=True)
class Stored:
    """`fingerprints` are those of the forms that were applied, as they were sent, with the latest last."""

    article: Article
    revision: int
    received_at: float
    fingerprints: list[str]
    # By these four, `identity` knows the article under another id. They hold no content.
    link: str | None = None
    guid: str | None = None
    site_guid: str | None = None
    date_mark: str | None = None
    # A digest of what each file or feed last said of it. None in a row from before these were kept.
    origins: Mapping[str, str] | None = field(default_factory=dict)
    retired: bool = False


class NotApplied(Exception):
    """The message is meant for the sender, and quotes no text."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


def fingerprint(article: Article) -> str:
    """Without `updated_at`, which some feeds stamp anew on every poll."""
    stamps = {"updated_at", "published_at"} if article.published_at == article.updated_at else {"updated_at"}
    return digest(article.model_dump_json(exclude_defaults=True, exclude=stamps | ANNOTATIONS), size=8)


def was_applied(article: Article, stored: Stored) -> bool:
    """Also as the released version read it, with other labels for opinion and quotations in abstracts."""
    places = [{}, {"abstract": article.body, "body": ""}] if article.spans and not article.abstract else [{}]
    return any(
        fingerprint(article.model_copy(update={"opinion": opinion, **place})) in stored.fingerprints
        for place in places
        for opinion in (False, True)
    )


def supersede(stored: Stored | None, arrival: Article, now: float, mark: str | None = None) -> Stored:
    """The new state, or `stored` itself if it already says what the arrival says. Raises `NotApplied`.

    `mark` is the arrival's fingerprint from before its source's rights were applied to it.
    """
    mark = mark or fingerprint(arrival)
    if arrival.updated_at and arrival.updated_at.timestamp() > now + CLOCKS_DIFFER_SECONDS:
        # It would outrank every real correction.
        arrival = arrival.model_copy(update={"updated_at": None})
    if stored is None or stored.retired:
        return Stored(_as_kept(arrival, None, now), stored.revision + 1 if stored else 1, now, [mark])
    before, order = stored.article, _order(arrival, stored)
    if before.status == "canceled" and arrival.status != "usable" and order != "later":
        if order == "earlier" or _marks(arrival) == (None, None):
            return stored
        arrival = arrival.model_copy(update={"status": "canceled"})
    if before.status == "usable" and stored.fingerprints[-1:] == [mark]:
        arrival = arrival.model_copy(update={"published_at": before.published_at})
    kept = _as_kept(arrival, before, now)
    # A new stamp on the same text must not undo themes and narratives.
    revised = _unmarked(kept) != _unmarked(before)
    if kept == before or (order == "earlier" and not revised):
        return stored
    if order == "earlier":
        name = "version" if arrival.version not in (None, before.version) else "updated_at"
        raise NotApplied(f"a later {name} is stored", name)
    if arrival.status == "usable":
        is_known = mark in stored.fingerprints or (before.status != "usable" and was_applied(arrival, stored))
        _check_restrictions(arrival, before, order, now, is_known=is_known)
    fingerprints = [*(each for each in stored.fingerprints if each != mark), mark][-REMEMBERED_FINGERPRINTS:]
    return replace(
        stored, article=kept, revision=stored.revision + revised, received_at=now, fingerprints=fingerprints
    )


def retire(stored: Stored, now: float) -> Stored:
    """Unlike a withdrawn article, one that has outlived retention may be sent again."""
    emptied = _as_kept(Article(id=stored.article.id, status="withheld"), stored.article, now)
    return Stored(emptied, stored.revision + 1, now, [], retired=True)


def is_later(arrival: Article, stored: Stored) -> bool:
    return _order(arrival, stored) == "later"


def _marks(article: Article) -> tuple[float | None, float | None]:
    return article.version, article.updated_at.timestamp() if article.updated_at else None


def _order(arrival: Article, stored: Stored) -> Order:
    (_, written), (_, stamp) = marks = _marks(arrival), _marks(stored.article)
    for new, old in zip(*marks, strict=True):
        if new is not None and old is not None and new != old:
            return "later" if new > old else "earlier"
    return "later" if written and stamp is None and written > stored.received_at else "in doubt"


def _check_restrictions(
    arrival: Article, before: Article, order: Order, now: float, *, is_known: bool
) -> None:
    """Raises `NotApplied` unless the arrival may end the withdrawal or the embargo that is in force."""
    if before.status == "canceled" and (is_known or order != "later"):
        # A feed that stamps its items anew on every poll must not bring one back.
        raise NotApplied(f"it was withdrawn. To bring it back, change it and {_how(before)}", "status")
    if order == "later":
        return
    if before.status == "withheld":
        # An article whose embargo cannot be read is withheld, and its sender mends it under the same marks.
        mends = arrival.embargo_until is not None and _marks(arrival) == _marks(before)
        if is_known or not (mends or _marks(before) == (None, None)):
            raise NotApplied(f"it is withheld. To release it, {_how(before)}", "status")
    if before.live_span[0] > max(now, arrival.live_span[0]):
        raise NotApplied(f"it is under embargo. To end that early, {_how(before)}", "embargo_until")


def _how(before: Article) -> str:
    by_version = "" if before.version is None else f"a version above {before.version} or "
    return f"give it {by_version}the present time as its updated_at"


def _unmarked(article: Article) -> Article:
    return article.model_copy(update={"version": None, "updated_at": None})


def _as_kept(arrival: Article, stored: Article | None, now: float) -> Article:
    # A mark that the arrival lacks stays, or what is older than both could then replace it.
    before = stored or arrival
    version = before.version if arrival.version is None else arrival.version
    updated_at = arrival.updated_at or before.updated_at
    if arrival.status == "usable":
        # A missing or future date is fixed once, so that neither keeps an article at the top.
        ceiling = max(instant(now), arrival.embargo_until or instant(now))
        dates = (arrival.published_at, stored and stored.published_at, arrival.updated_at)
        published_at = next((date for date in dates if date and date <= ceiling), ceiling)
        return arrival.model_copy(
            update={"published_at": published_at, "version": version, "updated_at": updated_at}
        )
    # A draft has text. A bare notice with nothing stored has overtaken its article.
    overtakes = stored is None and not (arrival.title or arrival.text)
    if _marks(arrival) == (None, None) and (arrival.status == "canceled" or overtakes):
        # It covers all that was written until now. Any version follows an article that had none.
        version = 0 if stored and version is None else version
        updated_at = max(instant(now), updated_at or instant(now))
    # A tombstone keeps only what decides whether a later arrival is newer.
    return Article(id=arrival.id, status=arrival.status, version=version, updated_at=updated_at)
