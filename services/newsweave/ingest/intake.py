"""The one way in for articles and interactions, whatever carried them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import uuid4

from newsweave.config.settings import Settings
from newsweave.events.readers import INTERACTIONS, Interacted
from newsweave.ingest.identity import Match, date_mark_of, link_of, scoped, scoped_id, site_guid_of
from newsweave.ingest.matching import match_arrivals
from newsweave.ingest.replays import Form, Origin, apply_forms
from newsweave.ingest.rights import restricted
from newsweave.ingest.store import existing, load_by, save, save_notes
from newsweave.ingest.versions import NotApplied, Stored, fingerprint, supersede
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest
from newsweave.schemas.intake import Problem, Receipt
from newsweave.schemas.interaction import Interaction
from newsweave.storage.changes import read_marks
from newsweave.storage.tables.ingest import articles
from newsweave.storage.transaction import Transaction


@dataclass(frozen=True)
class Delivery:
    """Articles that came together.

    With `guids`, the ids are a feed's and are not trusted. New `bulk` articles notify nobody.
    An `admin` who names another publisher's article changes that one.
    """

    arrivals: Sequence[Article]
    publisher: str | None = None
    origin: Origin | None = None
    guids: bool = False
    bulk: bool = False
    admin: bool = False


class Arrival(NamedTuple):
    """`marks` are those by which the article will be known when it comes under another id."""

    match: Match
    form: Form
    marks: dict[str, Any]


class Identified(NamedTuple):
    """Each arrival's stored id, and the arrivals of each article."""

    ids: list[str]
    forms: list[list[Arrival]]


def accept_articles(
    tx: Transaction, settings: Settings, arrivals: Sequence[Article], publisher: str | None = None, **how: Any
) -> Receipt:
    """Takes a `Delivery`'s fields. The errors are the version rules' refusals, by place in `arrivals`."""
    tx.lock(articles.name)
    delivery = Delivery(arrivals, publisher, **how)
    found = identify_articles(tx, settings, delivery)
    return apply_articles(tx, delivery, found.forms).model_copy(update={"ids": found.ids})


def identify_articles(tx: Transaction, settings: Settings, delivery: Delivery) -> Identified:
    """Only reads."""
    arrivals, publisher = delivery.arrivals, delivery.publisher
    others = existing(tx, {each.id for each in arrivals if ":" in each.id}) if delivery.admin else ()
    sent = [each if each.id in others else scoped(each, publisher) for each in arrivals]
    allowed = [restricted(each, settings.sources) for each in sent]
    matches = match_arrivals(tx, allowed, publisher, delivery.origin, guids=delivery.guids)
    by_article: defaultdict[str, list[Arrival]] = defaultdict(list)
    for match in matches:
        place, article_id, _ = match
        form = Form(_named(allowed[place], article_id), fingerprint(_named(sent[place], article_id)))
        by_article[article_id].append(Arrival(match, form, _marks(sent[place], match, delivery)))
    return Identified([each.article_id for each in matches], list(by_article.values()))


def apply_articles(tx: Transaction, delivery: Delivery, forms: Sequence[list[Arrival]]) -> Receipt:
    """Decides before it takes the lock, and again only if another writer has changed these articles."""
    ids, change = [own[0].match.article_id for own in forms], read_marks(tx).get(articles.name, 0)
    known = load_by(tx, id=ids)
    decision = _decide(known, delivery, forms, tx.now)
    if tx.advance(articles.name, 0) != change and (latest := load_by(tx, id=ids)) != known:
        decision = _decide(latest, delivery, forms, tx.now)
    save(tx, decision.changed, quiet=decision.new if delivery.bulk else ())
    save_notes(tx, decision.noted)
    return decision.receipt


class _Decision(NamedTuple):
    changed: list[Stored]
    noted: list[Stored]
    new: set[str]
    receipt: Receipt


def _decide(
    known: Mapping[str, Stored], delivery: Delivery, forms: Sequence[list[Arrival]], now: float
) -> _Decision:
    changed, noted, new, errors, counts = [], [], set(), [], Counter[str]()
    for own in forms:
        before = known.get(article_id := own[0].match.article_id)
        after, outcomes = apply_forms(
            before, [each.form for each in own], now, delivery.origin, bulk=delivery.bulk
        )
        for (match, _, marks), outcome in zip(own, outcomes, strict=True):
            if isinstance(outcome, NotApplied):
                message = f"{article_id} was not changed: {outcome}"
                errors.append(Problem(index=match.place, id=article_id, field=outcome.field, message=message))
            else:
                counts[outcome] += 1
                after = replace(after, **marks) if marks else after
        if "accepted" in outcomes:
            new.add(article_id)
        if "accepted" in outcomes or "updated" in outcomes:
            changed.append(after)
        elif after != before:
            noted.append(after)
    return _Decision(changed, noted, new, Receipt(errors=errors).model_copy(update=counts))


def withdraw_article(tx: Transaction, article_id: str) -> None:
    """An unknown id gets a tombstone too, since its article may be on its way."""
    tx.lock(articles.name)
    stored = load_by(tx, id=[article_id]).get(article_id)
    # A retired article keeps its marks, and so its tombstone does.
    before = stored and replace(stored, retired=False)
    if (tombstone := supersede(before, Article(id=article_id, status="canceled"), tx.now)) is not before:
        save(tx, [tombstone])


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


def _named(article: Article, article_id: str) -> Article:
    return article if article.id == article_id else article.model_copy(update={"id": article_id})


def _marks(arrival: Article, match: Match, delivery: Delivery) -> dict[str, Any]:
    site = delivery.origin and delivery.origin.site
    marks = {
        "link": link_of(arrival, delivery.publisher),
        "guid": match.guid,
        "site_guid": site and site_guid_of(match.guid or match.article_id, site),
        "date_mark": delivery.guids and date_mark_of(arrival, delivery.publisher),
    }
    return {name: mark for name, mark in marks.items() if mark}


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
