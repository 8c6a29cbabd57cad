"""Which stored article an arriving one is. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from newsweave.ingest.formats.links import is_home_page
from newsweave.ingest.versions import Stored
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_ID, digest


def feed_publisher(url: str, owner: str | None = None) -> str:
    """No key's owner has a dot in its name. A feed that a key added is that key's to withdraw from."""
    name = f"feed.{digest(url, size=5)}"
    return f"{owner}:{name}" if owner else name


def scoped(article: Article, publisher: str | None) -> Article:
    """Puts the publisher before the article's ids, so that two publishers' ids never collide."""
    if publisher is None:
        return article

    def scope(given: str) -> str:
        # An article that was read back from the API already has its prefix.
        whole = given if given.startswith(f"{publisher}:") else f"{publisher}:{given}"
        return whole if len(whole) <= MAX_ID else f"{publisher}:{digest(given)}"

    return article.model_copy(
        update={"id": scope(article.id), "related_ids": tuple(map(scope, article.related_ids))}
    )


def link_of(article: Article, publisher: str | None) -> str | None:
    """A mark of the article's own page. It holds no content, so a tombstone may keep it."""
    return digest(publisher, article.url) if article.url and not is_home_page(article.url) else None


def follow_guids(
    arrivals: Sequence[Article], publisher: str | None, known: Mapping[str, Stored]
) -> list[Article]:
    """Corrects the ids of a feed that changes an article's GUID, or gives one GUID to several articles."""
    links = Counter(link_of(each, publisher) for each in arrivals)
    listed = {each.id for each in arrivals}
    at_link: defaultdict[str | None, list[Article]] = defaultdict(list)
    for stored in known.values():
        at_link[stored.link].append(stored.article)

    def true_id(arrival: Article) -> str:
        link, same_id = link_of(arrival, publisher), known.get(arrival.id)
        if link is None or links[link] > 1 or (same_id and same_id.link in (link, None)):
            return arrival.id
        for earlier in at_link[link]:
            # An article that the feed still lists was not renamed.
            if earlier.id not in listed and _may_be(earlier, arrival):
                return earlier.id
        if same_id and not _may_be(same_id.article, arrival):
            return f"{arrival.id[: MAX_ID - 17]}#{link[:16]}"
        return arrival.id

    return [each.model_copy(update={"id": true_id(each)}) for each in arrivals]


def _may_be(stored: Article, arrival: Article) -> bool:
    """A page such as /today holds a new article each day, so the link alone is not enough."""
    if stored.status != "usable":
        return True
    return any(
        getattr(stored, name) == getattr(arrival, name) != "" for name in ("title", "text", "published_at")
    )
