from functools import partial

from newsweave.config.durations import DAY
from newsweave.events.readers import INTERACTIONS, Interacted, InterestsStated, ReaderErased, ReaderEvent
from newsweave.profiles.description import request_descriptions, write_description
from newsweave.profiles.erasure import erase
from newsweave.profiles.recording import add_to_counters, add_to_histories, unseen
from newsweave.profiles.retention import expire
from newsweave.profiles.routes import routes
from newsweave.runtime.jobs import JobKind, Kind
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.storage.readers import Interests, erasure_times, save_interests
from newsweave.storage.transaction import Transaction

UNCOUNTED_AFTER_ERASURE_SECONDS = DAY
ACTIVE_SECONDS = DAY


def build(context: Context) -> Service:
    return Service(
        consumers=[
            Consumer("profiles", INTERACTIONS, partial(update, context), batch_size=1_000, parallel=True)
        ],
        jobs=[JobKind(Kind.PROFILE, partial(write_description, context))],
        chores=[Chore(600, partial(expire, context.settings))],
        prepare=lambda: context.encoder.dimensions,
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
    clicks = [event for event in new if event.interaction.type == "click" and is_kept(event)]
    first_clicks = [
        (article_id, time)
        for (reader_id, article_id), time in add_to_histories(tx, clicks).items()
        # Erasing oneself makes every click a first one again.
        if time > erased_at.get(reader_id, float("-inf")) + UNCOUNTED_AFTER_ERASURE_SECONDS
    ]
    add_to_counters(tx, new, first_clicks, batch.partition)
    if context.settings.llm_enabled:
        request_descriptions(
            tx, {click.reader_id for click in clicks if tx.now - click.time < ACTIVE_SECONDS}
        )
