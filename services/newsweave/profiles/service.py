from base64 import b64decode
from functools import partial

from newsweave.config.durations import DAY
from newsweave.events.readers import INTERACTIONS, Interacted, InterestsStated, ReaderErased, ReaderEvent
from newsweave.events.tombstones import TOMBSTONES
from newsweave.profiles import journal
from newsweave.profiles.counting import add_to_counters, add_to_outcomes
from newsweave.profiles.description import (
    WITHDRAWALS_AT_ONCE,
    forget_withdrawn,
    request_descriptions,
    write_description,
)
from newsweave.profiles.erasure import erase
from newsweave.profiles.histories import load_histories, save_histories
from newsweave.profiles.retention import expire
from newsweave.profiles.routes import routes
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.storage.readers import Interests, erasure_times, save_interests
from newsweave.storage.tables.profiles import readers
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import from_bytes

UNCOUNTED_AFTER_ERASURE_SECONDS = DAY
NEVER = float("-inf")


def build(context: Context) -> Service:
    return Service(
        consumers=[
            Consumer(
                "profiles",
                INTERACTIONS,
                partial(update, context),
                batch_size=2_000,
                batch_values=30_000,
                parallel=True,
                synced=False,
                linger=0.02,
            ),
            Consumer(
                "profiles.withdrawals", TOMBSTONES, partial(forget_withdrawn, context), WITHDRAWALS_AT_ONCE
            ),
        ],
        jobs=[JobKind(Kind.PROFILE, partial(write_description, context))],
        chores=[Chore(60, partial(expire, context.settings))],
        prepare=lambda: context.encoder.dimensions,
        routes=routes(context),
    )


def update(context: Context, tx: Transaction, batch: Batch[ReaderEvent]) -> None:
    erasures = [event for event in batch.events if isinstance(event, ReaderErased)]
    erased_at = erasure_times(tx, {event.reader_id for event in batch.events})
    erased_at |= {event.reader_id: event.time for event in erasures}
    kept = [event for event in batch.events if event.time > erased_at.get(event.reader_id, NEVER)]
    too_early = [event for event in batch.events if event.time <= erased_at.get(event.reader_id, NEVER)]
    statements = {event.reader_id: event for event in kept if isinstance(event, InterestsStated)}
    stated = {reader_id: _interests(context, event) for reader_id, event in statements.items()}

    # Retention rewrites readers' rows too. On SQLite the log's write keeps it out.
    tx.exclude_replicas(readers.name, shared=True)
    for erasure in erasures:
        erase(tx, erasure)
    for reader_id, interests in stated.items():
        save_interests(tx, reader_id, "stated", interests)
    nameless = journal.mark_new(tx, _interactions(too_early))
    new = journal.log_new(tx, _interactions(kept), erased_at)

    histories = load_histories(tx, {event.reader_id for event in new})
    first_clicks = [
        (article_id, event.time)
        for event in new
        for article_id in histories[event.reader_id].add(event, tx.now)
        # Erasing oneself makes every click a first one again.
        if event.time > erased_at.get(event.reader_id, NEVER) + UNCOUNTED_AFTER_ERASURE_SECONDS
    ]
    for reader_id, history in histories.items():
        if history.unlogged:
            journal.blank(tx, reader_id, history.unlogged)
    if context.settings.llm_enabled:
        request_descriptions(tx, new, histories)
    save_histories(tx, histories)
    add_to_counters(tx, new + nameless, first_clicks, batch.partition)
    add_to_outcomes(tx, new, batch.partition)


def _interests(context: Context, event: InterestsStated) -> Interests:
    if event.interests and event.encoder == context.encoder.name:
        return Interests(
            event.interests, from_bytes(b64decode(event.vectors)).reshape(len(event.interests), -1)
        )
    return Interests(event.interests, context.encoder.encode(event.interests))


def _interactions(events: list[ReaderEvent]) -> list[Interacted]:
    return [event for event in events if isinstance(event, Interacted)]
