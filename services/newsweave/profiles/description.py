"""The LLM's view of an active reader (GNR Table 2)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from newsweave.config.durations import DAY
from newsweave.events.readers import Interacted
from newsweave.fusion.titles import headline
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt
from newsweave.nlp.grounding import grounded_topics
from newsweave.profiles.histories import History
from newsweave.runtime.jobs import Job, Kind, enqueue
from newsweave.runtime.service import Context
from newsweave.storage.mutes import load_mutes
from newsweave.storage.readers import Interests, load_reader, save_interests
from newsweave.storage.transaction import Transaction

MIN_CLICKS = 3
CLICKS_DESCRIBED = 10
MAX_TOPICS = 5
MAX_TOKENS = 60
ACTIVE_SECONDS = DAY
FIRST_DELAY_SECONDS = 5
REFRESH_DELAY_SECONDS = 300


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
    news = [
        f"({entry.article.category or 'news'}): {headline(entry)} Topics: {', '.join(entry.shown_themes)}"
        for entry in clicked
        if context.settings.llm_may_read(entry.article)
    ][:CLICKS_DESCRIBED]
    if len(news) < MIN_CLICKS:
        return
    reply = llm.chat(render_prompt("newsweave.profiles", "profile", news=news), MAX_TOKENS)
    topics = grounded_topics(reply.text, news, MAX_TOPICS)
    save_interests(tx, job.subject, "llm", Interests(topics, context.encoder.encode(topics)))
