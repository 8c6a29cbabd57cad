from newsweave.events.inputs import INTERACTIONS_IN
from newsweave.events.readers import ERASURES, INTERACTIONS, ReaderErased
from newsweave.events.selections import SELECTIONS
from newsweave.profiles.journal import disown
from newsweave.runtime import dead_letters, jobs, unread
from newsweave.schemas.fields import digest
from newsweave.storage.tables.profiles import erased_readers, interests, readers
from newsweave.storage.transaction import Transaction


def erase(tx: Transaction, event: ReaderErased) -> None:
    """Counters stay, since they name no reader. Other services erase their own rows on the event."""
    for table in (readers, interests):
        tx.execute(table.delete().where(table.c.reader_id == event.reader_id))
    disown(tx, event.reader_id)
    tx.upsert(erased_readers, [{"digest": digest(event.reader_id), "time": event.time}])
    jobs.cancel(tx, jobs.Kind.PROFILE, event.reader_id)
    dead_letters.forget(
        tx, [INTERACTIONS.name, INTERACTIONS_IN.name, SELECTIONS.name, dead_letters.JOBS], event.reader_id
    )
    unread.forget(tx, SELECTIONS.name, event.reader_id)
    tx.emit(ERASURES, [event])
