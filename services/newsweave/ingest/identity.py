"""Which stored article an arriving one is. No I/O."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from newsweave.ingest.formats.likeness import guid_of, is_revision, own_page, told_apart
from newsweave.ingest.versions import Stored
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_ID, digest


def feed_publisher(url: str, owner: str | None = None) -> str:
    """No key's owner has a dot in its name. A feed that a key added is that key's to withdraw from."""
    name = f"feed.{digest(url, size=5)}"
    return f"{owner}:{name}" if owner else name


def scoped_id(given: str, publisher: str) -> str:
    # An id that was read back from the API already has its prefix.
    whole = given if given.startswith(f"{publisher}:") else f"{publisher}:{given}"
    return whole if len(whole) <= MAX_ID else f"{publisher}:{digest(given)}"


def scoped(article: Article, publisher: str | None) -> Article:
    """Puts the publisher before the article's ids, so that two publishers' ids never collide."""
    if publisher is None:
        return article
    related = tuple(scoped_id(each, publisher) for each in article.related_ids)
    return article.model_copy(update={"id": scoped_id(article.id, publisher), "related_ids": related})


def link_of(article: Article, publisher: str | None) -> str | None:
    """A mark of the article's own page. It holds no content, so a tombstone may keep it."""
    return digest(publisher, article.url) if own_page(article) else None


def follow_guids(
    arrivals: Sequence[Article], publisher: str | None, known: Mapping[str, Stored]
) -> list[tuple[str, Article]]:
    """Each arrival's GUID, and the arrival under the id of the article that it is.

    Feeds change an article's GUID with its headline, and give one GUID to several articles.
    """
    links = Counter(link_of(each, publisher) for each in arrivals)
    listed = {each.id for each in arrivals if each.status == "usable"}
    at_link: defaultdict[str | None, list[Stored]] = defaultdict(list)
    with_guid: defaultdict[str | None, set[str]] = defaultdict(set)
    for stored in known.values():
        at_link[stored.link].append(stored)
        with_guid[stored.guid].add(stored.article.id)

    def true_id(arrival: Article) -> str:
        link, same_id = link_of(arrival, publisher), known.get(arrival.id)
        if link is None or links[link] > 1 or (same_id and _is(same_id, arrival, link)):
            return arrival.id
        for earlier in at_link[link]:
            # An article that the feed still lists was not renamed.
            if earlier.article.id not in listed and _is(earlier, arrival, link):
                return earlier.article.id
        return told_apart(arrival, by_link=same_id.link != link) if same_id else arrival.id

    followed = [(guid_of(each.id), true_id(each), each) for each in arrivals if each.status == "usable"]
    for guid, article_id, _ in followed:
        with_guid[guid].add(article_id)
    # A tombstone names only a GUID, so it withdraws whatever has come under that.
    for each in arrivals:
        if each.status != "usable":
            followed += [(each.id, article_id, each) for article_id in sorted({each.id} | with_guid[each.id])]
    return [(guid, each.model_copy(update={"id": article_id})) for guid, article_id, each in followed]


def _is(stored: Stored, arrival: Article, link: str) -> bool:
    if stored.article.status == "usable":
        return is_revision(stored.article, arrival)
    # A tombstone has no text to compare. A GUID that is a URI is seldom reused.
    return stored.link in (link, None) or bool(re.search(r"(^|:)(tag|urn|https?):", arrival.id))
