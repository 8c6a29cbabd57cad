"""What a service gives the runtime, and what it is given. Nothing here tells it how it is run."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic

from fastapi import APIRouter

from newsweave.config.settings import Settings
from newsweave.events.topic import E, Topic
from newsweave.runtime.dead_letters import FailureLimit
from newsweave.runtime.jobs import JobKind
from newsweave.runtime.lull import Lull
from newsweave.storage.catalog import Catalog
from newsweave.storage.database import Database
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.transaction import Transaction
from newsweave.storage.vector_index import VectorIndex

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder
    from newsweave.nlp.analyser import Analyser


def _analyser_apart(settings: Settings) -> "Analyser":
    from newsweave.models.analyser import load_analyser
    from newsweave.models.apart import apart

    return apart(load_analyser, settings)


@dataclass(frozen=True)
class Context:
    """In a cluster the index and the encoder load on first use, so `build` must not use them."""

    settings: Settings
    database: Database
    catalog: Catalog
    own_index: OwnIndex
    index: VectorIndex
    encoder: "Encoder"
    stopping: threading.Event = field(default_factory=threading.Event)
    lull: Lull = field(default_factory=Lull)
    # Returns once the reader's accepted events are in their profile, where that can be known.
    await_clicks: Callable[[str], object] = lambda _reader_id: None
    load_analyser: Callable[[Settings], "Analyser"] = _analyser_apart


@dataclass(frozen=True)
class Batch(Generic[E]):
    events: Sequence[E]
    partition: int = 0


@dataclass(frozen=True)
class Consumer(Generic[E]):
    """`handle` turns a batch into writes and events on the transaction.

    It may be called again with the same events, so whatever else it does must be safe to repeat. If it
    raises `Unavailable` the batch is retried; on any other error the event at fault is dead-lettered.
    Batches never overlap, even across replicas, unless `parallel` lets other partitions run meanwhile.
    One that makes the same of its events every time need not be `synced`; see `Database.transaction`.
    In one process, it lets events gather for `linger` seconds, unless its batch is full or a caller waits.
    Nor does the batch after one that a caller asked for. There, too, its events hold at most `batch_values`
    JSON values together, since other writers wait for a batch. One that `yields` rests after a full batch
    for as long as it took, while requests are coming.
    """

    name: str
    topic: Topic[E]
    handle: Callable[[Transaction, Batch[E]], None]
    batch_size: int = 256
    parallel: bool = False
    synced: bool = True
    linger: float = 0
    batch_values: int | None = None
    yields: bool = False
    failures: FailureLimit = field(default_factory=FailureLimit, init=False, compare=False)


@dataclass(frozen=True)
class Chore:
    """A short transaction, repeated on one replica of the service, and at once if it returns True."""

    seconds: float
    run: Callable[[Transaction], object]


@dataclass(frozen=True)
class Task:
    """Background work on its own thread. It may block for long, and opens its own transactions.

    `step` is called again after `seconds`, at once if it returns True, and with a growing pause if it
    raises. The process may end in mid-step. A `single` task runs on one replica, though a step that is
    under way when its replica loses the database may overlap its successor's.
    """

    name: str
    step: Callable[[], object]
    seconds: float
    single: bool = False


@dataclass(frozen=True)
class Service:
    """`prepare` loads what the first request or event would otherwise wait for, before a replica is ready.

    `publishes` names the topics that the service writes for other programs to read.
    """

    consumers: Sequence[Consumer[Any]] = ()
    jobs: Sequence[JobKind] = ()
    chores: Sequence[Chore] = ()
    tasks: Sequence[Task] = ()
    publishes: Sequence[Topic[Any]] = ()
    prepare: Callable[[], object] = lambda: None
    routes: APIRouter = field(default_factory=APIRouter)
