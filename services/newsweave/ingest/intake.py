"""The one way in for articles and interactions, whatever carried them."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from newsweave.config.settings import Settings
from newsweave.events.readers import INTERACTIONS, Interacted
from newsweave.ingest.identity import follow_guids, link_of, scoped, scoped_id
from newsweave.ingest.rights import restricted
from newsweave.ingest.store import existing, load_stored, save
from newsweave.ingest.versions import supersede, withdraw
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest
from newsweave.schemas.intake import Receipt
from newsweave.schemas.interaction import Interaction
from newsweave.storage.tables.ingest import articles
from newsweave.storage.transaction import Transaction


def accept_articles(
    tx: Transaction,
    settings: Settings,
    arrivals: Sequence[Article],
    publisher: str | None = None,
    *,
    guids: bool = False,
    bulk: bool = False,
    admin: bool = False,
) -> Receipt:
    """With `guids`, the ids are a feed's and are not trusted. New `bulk` articles notify nobody.

    An `admin` who names another publisher's article changes that one.
    """
    tx.lock(articles.name)
    others = existing(tx, {each.id for each in arrivals if ":" in each.id}) if admin else ()
    arrivals = [
        restricted(each if each.id in others else scoped(each, publisher), settings.sources)
        for each in arrivals
    ]
    identified = (
        _with_followed_guids(tx, arrivals, publisher) if guids else [(None, each) for each in arrivals]
    )
    receipt = Receipt(ids=[article.id for _, article in identified])
    known = load_stored(tx, articles.c.id.in_(set(receipt.ids)))
    changed, new = {}, set()
    for guid, arrival in identified:
        before = known.get(arrival.id)
        after = supersede(before, arrival, tx.now)
        if after is None:
            receipt.unchanged += 1
            continue
        if before is None or before.retired:
            new.add(arrival.id)
        else:
            receipt.updated += 1
        link = link_of(arrival, publisher) or after.link
        known[arrival.id] = changed[arrival.id] = replace(after, link=link, guid=guid or after.guid)
    save(tx, changed.values(), quiet=new if bulk else ())
    receipt.accepted = len(new)
    return receipt


def withdraw_article(tx: Transaction, article_id: str) -> bool:
    """False if there is no such article."""
    tx.lock(articles.name)
    stored = load_stored(tx, articles.c.id == article_id).get(article_id)
    if stored and (tombstone := withdraw(stored, tx.now)):
        save(tx, [tombstone])
    return stored is not None


def accept_interactions(
    tx: Transaction, interactions: Sequence[Interaction], publisher: str | None = None
) -> None:
    """A publisher may name its own articles as it sent them."""
    if publisher:
        interactions = _with_stored_ids(tx, interactions, publisher)
    tx.emit(INTERACTIONS, (_event(interaction, tx.now) for interaction in interactions))


def _with_stored_ids(
    tx: Transaction, interactions: Sequence[Interaction], publisher: str
) -> list[Interaction]:
    own = {given: scoped_id(given, publisher) for each in interactions for given in each.articles}
    stored = existing(tx, {*own, *own.values()})
    # An article that has yet to arrive is the publisher's own, unless its id names another.
    ids = {
        given: mine if mine in stored or not (given in stored or ":" in given) else given
        for given, mine in own.items()
    }
    return [
        each.model_copy(update={"article_id": None, "article_ids": tuple(map(ids.get, each.articles))})
        for each in interactions
    ]


def _with_followed_guids(
    tx: Transaction, arrivals: Sequence[Article], publisher: str | None
) -> Sequence[tuple[str | None, Article]]:
    ids = {each.id for each in arrivals}
    links = {link for each in arrivals if (link := link_of(each, publisher))}
    known = load_stored(tx, articles.c.id.in_(ids) | articles.c.guid.in_(ids) | articles.c.link.in_(links))
    return follow_guids(arrivals, publisher, {id_: each for id_, each in known.items() if not each.retired})


def _event(interaction: Interaction, now: float) -> Interacted:
    return Interacted(
        reader_id=interaction.reader_id,
        time=min(interaction.time.timestamp(), now) if interaction.time else now,
        id=interaction.id or _made_id(interaction),
        type=interaction.type,
        article_ids=interaction.articles,
        request_id=interaction.request_id,
        position=interaction.position,
        narrative_id=interaction.narrative_id,
        revision=interaction.revision,
    )


def _made_id(interaction: Interaction) -> str:
    """Only with its time can a repeated interaction be told from a second one."""
    return digest(interaction.model_dump_json(exclude_defaults=True)) if interaction.time else uuid4().hex
