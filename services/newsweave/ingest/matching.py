"""Finds the stored article that each arrival is, by the rules of `identity`."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from sqlalchemy import select

from newsweave.ingest import identity
from newsweave.ingest.identity import Match
from newsweave.ingest.replays import Origin
from newsweave.ingest.store import load_by, revisions_of
from newsweave.ingest.versions import Stored
from newsweave.schemas.article import Article
from newsweave.storage.tables.ingest import subscriptions
from newsweave.storage.transaction import Transaction


def match_arrivals(
    tx: Transaction, arrivals: Sequence[Article], publisher: str | None, origin: Origin | None, *, guids: bool
) -> list[Match]:
    """With `guids`, the ids are a feed's and are not trusted."""
    ids = {each.id for each in arrivals}
    if guids:
        links = {identity.link_of(each, publisher) for each in arrivals}
        dates = {identity.date_mark_of(each, publisher) for each in arrivals}
        known = _unretired(load_by(tx, id=ids, guid=ids, link=links, date_mark=dates))
        matches = identity.follow_guids(arrivals, publisher, known)
    elif origin and not origin.site:
        matches = identity.keep_files_apart(arrivals, origin.id, _unretired(load_by(tx, id=ids, guid=ids)))
    else:
        matches = [Match(place, each.id) for place, each in enumerate(arrivals)]
    if origin and origin.site:
        return _through_former_feeds(tx, arrivals, matches, publisher, origin.site)
    return matches


def _through_former_feeds(
    tx: Transaction, arrivals: Sequence[Article], matches: list[Match], publisher: str | None, site: str
) -> list[Match]:
    """A feed's id follows its URL, which changes with the key in it. Its articles must not start afresh."""
    stored = revisions_of(tx, {each.article_id for each in matches})
    marks = {
        each: identity.site_guid_of(each.guid or each.article_id, site)
        for each in matches
        if each.article_id not in stored
    }
    namesakes: defaultdict[str | None, list[Stored]] = defaultdict(list)
    for each in _unretired(load_by(tx, site_guid=marks.values())).values():
        namesakes[each.site_guid].append(each)
    if not namesakes:
        return matches
    addresses = {row.id: _address(row.url) for row in tx.rows(select(*subscriptions.c["id", "url"]))}

    def followed(match: Match) -> Match:
        own = identity.feed_of(match.article_id)
        former = identity.in_former_feed(
            arrivals[match.place],
            [each for each in namesakes[marks.get(match)] if identity.feed_of(each.article.id) != own],
            publisher,
            lambda feed: feed not in addresses or addresses[feed] == addresses.get(own),
        )
        return Match(match.place, former, match.guid or match.article_id) if former else match

    return list(map(followed, matches))


def _address(url: str) -> str:
    """Without the scheme, the password and the query."""
    with suppress(ValueError):
        return f"{urlsplit(url).hostname}{urlsplit(url).path}"
    return url


def _unretired(known: dict[str, Stored]) -> dict[str, Stored]:
    return {article_id: each for article_id, each in known.items() if not each.retired}
