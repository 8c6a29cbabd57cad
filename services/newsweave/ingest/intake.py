"""The one way in for articles and interactions, whatever carried them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import uuid4

from newsweave.config.settings import Settings
from newsweave.events.readers import INTERACTIONS, Interacted
from newsweave.ingest.identity import follow_guids, link_of, scoped
from newsweave.ingest.rights import restricted
from newsweave.ingest.store import load_stored, save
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
) -> Receipt:
    """With `guids`, the ids are a feed's and are not trusted. New `bulk` articles notify nobody."""
    arrivals = [restricted(scoped(each, publisher), settings.sources) for each in arrivals]
    tx.lock(articles.name)
    if guids:
        arrivals = _with_followed_guids(tx, arrivals, publisher)
    known = load_stored(tx, articles.c.id.in_({article.id for article in arrivals}))
    receipt = Receipt(ids=[article.id for article in arrivals])
    changed, new = {}, set()
    for arrival in arrivals:
        before = known.get(arrival.id)
        after = supersede(before, arrival, tx.now)
        if after is None:
            receipt.unchanged += 1
            continue
        if before is None or before.retired:
            new.add(arrival.id)
        else:
            receipt.updated += 1
        link = link_of(arrival, publisher) or (before.link if before else None)
        known[arrival.id] = changed[arrival.id] = replace(after, link=link)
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


def accept_interactions(tx: Transaction, interactions: Iterable[Interaction]) -> None:
    tx.emit(INTERACTIONS, (_event(interaction, tx.now) for interaction in interactions))


def _with_followed_guids(
    tx: Transaction, arrivals: Sequence[Article], publisher: str | None
) -> list[Article]:
    links = {link for each in arrivals if (link := link_of(each, publisher))}
    known = load_stored(tx, articles.c.id.in_({each.id for each in arrivals}) | articles.c.link.in_(links))
    return follow_guids(arrivals, publisher, {id_: each for id_, each in known.items() if not each.retired})


def _event(interaction: Interaction, now: float) -> Interacted:
    if interaction.id is None:
        # Only with its time can a repeated interaction be told from a second one.
        made = digest(interaction.model_dump_json(exclude_defaults=True)) if interaction.time else uuid4().hex
        interaction = interaction.model_copy(update={"id": made})
    time = min(interaction.time.timestamp(), now) if interaction.time else now
    return Interacted(reader_id=interaction.reader_id, time=time, interaction=interaction)
