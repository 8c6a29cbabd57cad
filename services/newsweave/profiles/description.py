"""The LLM's view of an active reader (GNR Table 2)."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import or_, select

from newsweave.config.durations import DAY
from newsweave.events.readers import Interacted
from newsweave.events.tombstones import ReaderTombstone, Tombstone
from newsweave.fusion.titles import headline
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt
from newsweave.nlp.grounding import grounded_topics
from newsweave.nlp.words import content_stems
from newsweave.profiles.histories import History
from newsweave.runtime.jobs import Job, Kind, enqueue
from newsweave.runtime.service import Batch, Context
from newsweave.storage.entries import Entry
from newsweave.storage.mutes import load_mutes
from newsweave.storage.readers import Interests, load_reader, save_interests
from newsweave.storage.tables.profiles import interests, readers
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import to_bytes

MIN_CLICKS = 3
CLICKS_DESCRIBED = 10
MAX_TOPICS = 5
MAX_TOKENS = 60
ACTIVE_SECONDS = DAY
FIRST_DELAY_SECONDS = 5
REFRESH_DELAY_SECONDS = 300
WITHDRAWALS_AT_ONCE = 200


def request_descriptions(
    tx: Transaction, events: Sequence[Interacted], histories: Mapping[str, History]
) -> None:
    """A delay gathers a visit's clicks into one job."""
    by_delay: defaultdict[float, list[Job]] = defaultdict(list)
    for event in events:
        history = histories[event.reader_id]
        is_active = event.type == "click" and tx.now - event.time < ACTIVE_SECONDS
        if is_active and history.described_at <= tx.now and history.trail.visit_count() >= MIN_CLICKS:
            delay = REFRESH_DELAY_SECONDS if history.described_at else FIRST_DELAY_SECONDS
            history.described_at = tx.now + delay
            by_delay[delay].append(Job(Kind.PROFILE, event.reader_id))
    for seconds, wanted in by_delay.items():
        enqueue(tx, wanted, seconds)


def write_description(context: Context, tx: Transaction, job: Job, llm: Llm) -> None:
    """Erasure cancels the job, and with it a result that is still being written."""
    clicked = context.catalog.shown(
        load_reader(tx, job.subject).recent_ids, load_mutes(tx, job.subject)
    ).values()
    read = [entry for entry in clicked if context.settings.llm_may_read(entry.article)][:CLICKS_DESCRIBED]
    if len(news := list(map(_line, read))) < MIN_CLICKS:
        return
    reply = llm.chat(render_prompt("newsweave.profiles", "profile", news=news), MAX_TOKENS)
    # One may have been withdrawn while the LLM wrote.
    standing = context.catalog.entries(entry.id for entry in read).values()
    topics = topics_told_by(grounded_topics(reply.text, news, MAX_TOPICS), standing)
    save_interests(tx, job.subject, "llm", Interests(topics, context.encoder.encode(topics)))


def topics_told_by(topics: Sequence[str], clicked: Collection[Entry]) -> list[str]:
    """A topic repeats a headline's words, so it goes when no article that has them may be shown."""
    known = [content_stems(_line(entry)) for entry in clicked] if topics else []
    return [topic for topic in topics if any(content_stems(topic) <= each for each in known)]


def forget_withdrawn(context: Context, tx: Transaction, batch: Batch[Tombstone]) -> None:
    """Deletes the topics that only withdrawn articles had given their readers."""
    ids = {each.id for each in batch.events if not isinstance(each, ReaderTombstone)}
    if not ids:
        return
    described = select(interests.c.reader_id).filter_by(origin="llm")
    has_read = or_(*(readers.c.visits.contains(f"\t{each}\t", autoescape=True) for each in ids))
    changes = []
    for reader_id in tx.column(
        select(readers.c.reader_id).where(readers.c.reader_id.in_(described), has_read)
    ):
        reader = load_reader(tx, reader_id)
        topics = reader.phrases("llm")
        if (kept := topics_told_by(topics, context.catalog.entries(reader.recent_ids).values())) != topics:
            vectors = reader.interests["llm"].vectors[[each in kept for each in topics]]
            changes.append((reader_id, {"phrases": kept, "vectors": to_bytes(vectors)}))
    for reader_id, values in changes:
        # Not an upsert, which could undo an erasure.
        tx.execute(interests.update().filter_by(reader_id=reader_id, origin="llm").values(values))


def _line(entry: Entry) -> str:
    return f"({entry.article.category or 'news'}): {headline(entry)} Topics: {', '.join(entry.shown_themes)}"
