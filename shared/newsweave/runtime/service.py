"""What a service gives the runtime, and what it is given. Nothing here tells it how it is run."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic

from fastapi import APIRouter

from newsweave.config.settings import Settings
from newsweave.events.topic import E, Topic
from newsweave.runtime.jobs import JobKind
from newsweave.storage.catalog import Catalog
from newsweave.storage.database import Database
from newsweave.storage.transaction import Transaction
from newsweave.storage.vector_index import VectorIndex

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    catalog: Catalog
    index: VectorIndex
    encoder: "Encoder"
    stopping: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Batch(Generic[E]):
    events: Sequence[E]
    partition: int = 0


@dataclass(frozen=True)
class Consumer(Generic[E]):
    """`handle` turns a batch into writes and events on the transaction.

    It may be called again with the same events, so whatever else it does must be safe to repeat. If it
    raises `Unavailable` the batch is retried; on any other error the event at fault is dead-lettered.
    """

    name: str
    topic: Topic[E]
    handle: Callable[[Transaction, Batch[E]], None]
    batch_size: int = 256


@dataclass(frozen=True)
class Chore:
    seconds: float
    run: Callable[[Transaction], object]


@dataclass(frozen=True)
class Service:
    consumers: Sequence[Consumer[Any]] = ()
    jobs: Sequence[JobKind] = ()
    chores: Sequence[Chore] = ()
    routes: APIRouter = field(default_factory=APIRouter)
