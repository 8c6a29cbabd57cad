from functools import partial

from newsweave.events.readers import INTERACTIONS, Interacted, InterestsStated, ReaderErased, ReaderEvent
from newsweave.profiles.description import request_descriptions, write_description
from newsweave.profiles.erasure import erase
from newsweave.profiles.recording import add_to_counters, add_to_histories, unseen
from newsweave.profiles.routes import routes
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.runtime.service import Batch, Consumer, Context, Service
from newsweave.storage.readers import Interests, erasure_times, save_interests
from newsweave.storage.transaction import Transaction

ACTIVE_SECONDS = 24 * 3600


def build(context: Context) -> Service:
    return Service(
        consumers=[Consumer("profiles", INTERACTIONS, partial(update, context), batch_size=1_000)],
        jobs=[JobKind(Kind.PROFILE, partial(write_description, context))],
        routes=routes(context),
    )


def update(context: Context, tx: Transaction, batch: Batch[ReaderEvent]) -> None:
    erasures = [event for event in batch.events if isinstance(event, ReaderErased)]
    erased_at = erasure_times(tx, {event.reader_id for event in batch.events})
    erased_at |= {event.reader_id: event.time for event in erasures}

    def is_kept(event: ReaderEvent) -> bool:
        return event.time > erased_at.get(event.reader_id, float("-inf"))

    stated = {
        event.reader_id: Interests(event.interests, context.encoder.encode(event.interests))
        for event in batch.events
        if isinstance(event, InterestsStated) and is_kept(event)
    }
    for erasure in erasures:
        erase(tx, erasure)
    for reader_id, interests in stated.items():
        save_interests(tx, reader_id, "stated", interests)

    new = unseen(tx, [event for event in batch.events if isinstance(event, Interacted)])
    add_to_counters(tx, new, batch.partition)
    clicks = [event for event in new if event.interaction.type == "click" and is_kept(event)]
    add_to_histories(tx, clicks)
    if context.settings.llm_enabled:
        request_descriptions(
            tx, {click.reader_id for click in clicks if tx.now - click.time < ACTIVE_SECONDS}
        )
