"""Articles and interactions that publishers write straight to Kafka."""

from newsweave.config.settings import Settings
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.topic import InputTopic, RawMessage
from newsweave.ingest.formats import read_articles, read_interactions
from newsweave.ingest.intake import accept_articles, accept_interactions
from newsweave.runtime.dead_letters import set_aside
from newsweave.runtime.service import Batch
from newsweave.schemas.intake import Problem
from newsweave.storage.transaction import Transaction


def take_articles(settings: Settings, tx: Transaction, batch: Batch[RawMessage]) -> None:
    """A message is read like the body of a POST."""
    readings = [
        read_articles(message.text.encode(), max_items=settings.max_batch_items) for message in batch.events
    ]
    for message, reading in zip(batch.events, readings, strict=True):
        accept_articles(tx, settings, reading.articles, guids=reading.guids)
        _report(tx, ARTICLES_IN, message, reading.errors)


def take_interactions(settings: Settings, tx: Transaction, batch: Batch[RawMessage]) -> None:
    readings = [
        read_interactions(message.text.encode(), max_items=settings.max_batch_items)
        for message in batch.events
    ]
    accept_interactions(tx, [each for interactions, _ in readings for each in interactions])
    for message, (_, errors) in zip(batch.events, readings, strict=True):
        _report(tx, INTERACTIONS_IN, message, errors)


def consumer_name(topic: InputTopic) -> str:
    return f"ingest.{topic.name.removesuffix('.in')}"


def _report(tx: Transaction, topic: InputTopic, message: RawMessage, errors: list[Problem]) -> None:
    """Raising would lose the message's good items with its bad ones."""
    if errors:
        set_aside(
            tx,
            consumer_name(topic),
            topic.name,
            message.key,
            message.text,
            ValueError("; ".join(map(str, errors))),
        )
