"""Which stored article an arriving one is. No I/O."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import time
from typing import NamedTuple
from urllib.parse import urlsplit

from newsweave.ingest.formats.likeness import MARK_BYTES, guid_of, is_revision, own_page, told_apart
from newsweave.ingest.versions import Stored
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_ID, digest

_IN_FEED = re.compile(r"(?P<feed>(?P<owner>[\w-]+:)?feed\.[0-9a-f]{10}):(?P<guid>.+)")


class Match(NamedTuple):
    """The arrival at `place` is the article `article_id`, which came under another id if it has a `guid`."""

    place: int
    article_id: str
    guid: str | None = None


def feed_publisher(url: str, owner: str | None = None) -> str:
    """No key's owner has a dot in its name. A feed that a key added is that key's to withdraw from."""
    name = f"feed.{digest(url, size=5)}"
    return f"{owner}:{name}" if owner else name


def feed_of(article_id: str) -> str | None:
    return found["feed"] if (found := _IN_FEED.match(article_id)) else None


def owner_of(feed: str) -> str:
    """Empty if no key subscribed to it."""
    return feed.rpartition(":")[0]


def site_of(url: str) -> str:
    return digest(urlsplit(url).hostname, size=8)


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


def date_mark_of(article: Article, publisher: str | None) -> str | None:
    """A mark of the second at which a site published it. Midnight is a date with no time."""
    if not (article.published_at and article.url) or article.published_at.time() == time.min:
        return None
    return digest(feed_of(article.id) or publisher, site_of(article.url), article.published_at, size=8)


def site_guid_of(guid: str, site: str) -> str | None:
    """The same for one GUID in all the feeds that one owner takes from one site."""
    return digest(found["owner"], site, found["guid"]) if (found := _IN_FEED.match(guid)) else None


def follow_guids(
    arrivals: Sequence[Article], publisher: str | None, known: Mapping[str, Stored]
) -> list[Match]:
    """Feeds change an article's GUID or link with its headline, and give one GUID to several articles."""
    links = Counter(link_of(each, publisher) for each in arrivals)
    listed = {each.id for each in arrivals if each.status == "usable"}
    at_link: defaultdict[str | None, list[Stored]] = defaultdict(list)
    dropped_at: defaultdict[str | None, list[Stored]] = defaultdict(list)
    with_guid: defaultdict[str | None, set[str]] = defaultdict(set)
    for stored in known.values():
        with_guid[stored.guid].add(stored.article.id)
        # An article that the feed still lists was not renamed.
        if stored.article.id not in listed:
            at_link[stored.link].append(stored)
            if stored.date_mark and stored.guid not in listed and stored.link not in links:
                dropped_at[stored.date_mark].append(stored)
    newcomers = Counter(date_mark_of(each, publisher) for each in arrivals if each.id not in known)

    def true_id(arrival: Article) -> str:
        link, same_id = link_of(arrival, publisher), known.get(arrival.id)
        if link is None or links[link] > 1 or (same_id and _is(same_id, arrival, link)):
            return arrival.id
        for earlier in at_link[link]:
            if _is(earlier, arrival, link):
                return earlier.article.id
        if same_id:
            return told_apart(arrival, by_link=same_id.link != link)
        # Both GUID and link may follow the headline. Then one item has taken another's place and time.
        date = date_mark_of(arrival, publisher)
        if newcomers[date] == len(dropped_at[date]) == 1:
            earlier = dropped_at[date][0]
            if earlier.article.status != "usable" or _reads_alike(earlier.article, arrival):
                return earlier.article.id
        return arrival.id

    matches = [
        Match(place, true_id(each), guid_of(each.id))
        for place, each in enumerate(arrivals)
        if each.status == "usable"
    ]
    for match in matches:
        with_guid[match.guid].add(match.article_id)
    # A tombstone names only a GUID, so it withdraws whatever has come under that.
    for place, each in enumerate(arrivals):
        if each.status != "usable":
            matches += [Match(place, id_, each.id) for id_ in sorted({each.id} | with_guid[each.id])]
    return matches


def in_former_feed(
    arrival: Article, namesakes: Iterable[Stored], publisher: str | None, replaces: Callable[[str], bool]
) -> str | None:
    """The id that the article got under the feed's former address, among those with its site and GUID.

    Feeds that run side by side keep their own articles, but one withdrawal holds for all.
    """
    for stored in namesakes:
        feed = feed_of(stored.article.id) or ""
        scopes = (feed, feed_of(stored.guid or ""), owner_of(feed) or None, publisher)
        same_page = stored.link is not None and stored.link in (link_of(arrival, each) for each in scopes)
        if (same_page and stored.article.status != "usable") or (
            replaces(feed) and (arrival.status != "usable" or _is(stored, arrival, None))
        ):
            return stored.article.id
    return None


def keep_files_apart(arrivals: Sequence[Article], file: str, known: Mapping[str, Stored]) -> list[Match]:
    """Two sources may both number their articles from 1. The first keeps the id, and others get a suffix."""
    holders: defaultdict[str, list[Stored]] = defaultdict(list)
    for stored in known.values():
        holders[guid_of(stored.article.id)].append(stored)
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for each in arrivals:
        sources[each.id].update(filter(None, [each.source]))
    decided: defaultdict[str, dict[str | None, list[str]]] = defaultdict(dict)

    def true_ids(arrival: Article, source: str | None) -> list[str]:
        mark = digest(file, source, size=MARK_BYTES)
        own = f"{arrival.id[: MAX_ID - len(mark) - 1]}#{mark}"
        if own in known:
            return [own]
        taken = {id_ for ids in decided[arrival.id].values() for id_ in ids}
        free = [each for each in holders[arrival.id] if each.article.id not in taken]
        read_before = [each for each in free if source is None and file in (each.origins or {})]
        same = read_before or [each for each in free if _is_correction(each, arrival)]
        # A text is one article's, and best a live one's. A withdrawal takes all that it may mean.
        same.sort(key=lambda each: each.article.status != "usable")
        ids = [each.article.id for each in same][: 1 if arrival.status == "usable" else None]
        return ids or [own if arrival.id in known or arrival.id in taken else arrival.id]

    matches = []
    for place, each in enumerate(arrivals):
        # Within one file, only their names tell sources apart.
        source = each.source if len(sources[each.id]) > 1 else None
        if source not in decided[each.id]:
            ids = [each.id] if guid_of(each.id) != each.id else true_ids(each, source)
            decided[each.id][source] = ids
        matches += [
            Match(place, id_, None if id_ == each.id else each.id) for id_ in decided[each.id][source]
        ]
    return matches


def _is(stored: Stored, arrival: Article, link: str | None) -> bool:
    if stored.article.status == "usable":
        return is_revision(stored.article, arrival)
    # A tombstone has no text to compare. A GUID that is a URI is seldom reused.
    return stored.link in (link, None) or bool(re.search(r"(^|:)(tag|urn|https?):", arrival.id))


def _reads_alike(earlier: Article, later: Article) -> bool:
    """By their words alone."""
    return is_revision(earlier, later.model_copy(update={"published_at": None, "updated_at": None}))


def _is_correction(stored: Stored, arrival: Article) -> bool:
    """Whether an article in a file is meant to replace one with its id that came another way."""
    before = stored.article
    if own_page(arrival) and arrival.url == before.url:
        return True
    if arrival.source and before.source:
        return arrival.source.casefold() == before.source.casefold()
    is_from_a_file = any(stored.origins or ())
    if not is_from_a_file or (before.status, arrival.status) != ("usable", "usable"):
        return True
    return arrival.version not in (None, before.version) or _reads_alike(before, arrival)
