"""Articles and interactions that publishers write straight to Kafka."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from newsweave.config.settings import Settings
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.topic import InputTopic, RawMessage
from newsweave.ingest.formats import Unreadable, read_articles, read_interactions
from newsweave.ingest.formats.interactions import refused_part
from newsweave.ingest.intake import accept_articles, accept_interactions
from newsweave.ingest.parsing import parse
from newsweave.ingest.refused_items import refused_articles
from newsweave.ingest.store import load_by
from newsweave.ingest.versions import is_later
from newsweave.runtime.dead_letters import set_aside
from newsweave.runtime.service import Batch
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest
from newsweave.schemas.intake import Problem
from newsweave.schemas.interaction import Interaction
from newsweave.storage.tombstones import restored_at
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
Read = TypeVar("Read")


def take_articles(settings: Settings, tx: Transaction, batch: Batch[RawMessage]) -> None:
    """A message is read like the body of a POST."""
    restored = restored_at(tx)
    for message, reading in _read(settings, tx, ARTICLES_IN, batch, read_articles):
        stale = _withheld_since(tx, reading.articles, message.time, restored)
        arrivals = [each for place, each in enumerate(reading.articles) if place not in stale]
        receipt = accept_articles(tx, settings, arrivals, guids=reading.guids)
        if errors := [*stale.values(), *receipt.errors]:
            # Only the reason: the text may be a withdrawn one, and a redrive must not apply it.
            _set_aside(tx, ARTICLES_IN, message.key, "[]", _summary(errors))
        for skipped in reading.skipped:
            log.info("Skipped an item on %s. %s", ARTICLES_IN.name, skipped)
        if reading.errors:
            faulty = refused_articles(message.text, reading)
            _set_aside(tx, ARTICLES_IN, message.key, faulty, _summary(reading.errors))


def take_interactions(settings: Settings, tx: Transaction, batch: Batch[RawMessage]) -> None:
    readings = _read(settings, tx, INTERACTIONS_IN, batch, read_interactions)
    accept_interactions(
        tx,
        [
            _named(each, batch.partition, message.place, index)
            for message, (interactions, _) in readings
            for index, each in enumerate(interactions)
        ],
    )
    for message, (_, errors) in readings:
        if errors:
            # A redrive would count a good item again, if it has neither id nor time.
            _set_aside(tx, INTERACTIONS_IN, message.key, refused_part(message.text, errors), _summary(errors))


def consumer_name(topic: InputTopic) -> str:
    return f"ingest.{topic.name.removesuffix('.in')}"


def _withheld_since(
    tx: Transaction, arrivals: Sequence[Article], sent: float, restored: float
) -> dict[int, Problem]:
    """By place. A restored cluster reads its topic again, which must not release what was withheld later."""
    known = load_by(tx, id=[each.id for each in arrivals]) if sent < restored else {}
    return {
        place: Problem(index=place, id=each.id, message=f"{each.id} was withheld after this was sent")
        for place, each in enumerate(arrivals)
        if (stored := known.get(each.id)) and not stored.retired
        if (stored.article.status, each.status) == ("withheld", "usable")
        if sent < stored.received_at <= restored and not is_later(each, stored)
        # An embargo that a restore could not apply left the article withheld until it comes again.
        if each.live_span[0] <= tx.now
    }


def _named(interaction: Interaction, *place: object) -> Interaction:
    """A restored cluster reads its topic again, which must neither count twice nor undo an erasure."""
    if interaction.id or interaction.time:
        return interaction
    return interaction.model_copy(update={"id": digest(*place)})


def _read(
    settings: Settings,
    tx: Transaction,
    topic: InputTopic,
    batch: Batch[RawMessage],
    read: Callable[..., Read],
) -> list[tuple[RawMessage, Read]]:
    """Sets aside the unreadable messages, after the slow work: a write makes other writers wait."""
    readings, unreadable, limited = [], [], partial(read, max_items=settings.max_batch_items)
    for message in batch.events:
        try:
            readings.append((message, parse(limited, message.text.encode())))
        except Unreadable as error:
            unreadable.append((message.key, message.text, error))
    for letter in unreadable:
        _set_aside(tx, topic, *letter)
    return readings


def _set_aside(tx: Transaction, topic: InputTopic, key: str, text: str, error: Exception) -> None:
    """Raising would lose a message's good items with its bad ones, and count as the consumer's failure."""
    set_aside(tx, consumer_name(topic), topic.name, key, text, error)


def _summary(errors: list[Problem]) -> ValueError:
    return ValueError("; ".join(map(str, errors)))
