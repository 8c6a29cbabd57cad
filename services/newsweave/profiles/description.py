"""The LLM's view of an active reader (GNR Table 2)."""

from collections.abc import Collection

from sqlalchemy import select

from newsweave.fusion.extractive import headline
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt
from newsweave.runtime.jobs import Job, Kind, enqueue
from newsweave.runtime.service import Context
from newsweave.storage.readers import Interests, load_reader, save_interests
from newsweave.storage.tables.profiles import interests
from newsweave.storage.transaction import Transaction
from newsweave.text.topics import grounded_topics

MIN_CLICKS = 3
CLICKS_DESCRIBED = 10
MAX_TOPICS = 5
MAX_TOKENS = 60
FIRST_DELAY_SECONDS = 5
REFRESH_DELAY_SECONDS = 300


def request_descriptions(tx: Transaction, reader_ids: Collection[str]) -> None:
    """A delay gathers a visit's clicks into one job."""
    described = set(
        tx.column(
            select(interests.c.reader_id).where(
                interests.c.reader_id.in_(reader_ids), interests.c.origin == "llm"
            )
        )
    )
    enqueue(
        tx, (Job(Kind.PROFILE, each) for each in reader_ids if each not in described), FIRST_DELAY_SECONDS
    )
    enqueue(tx, (Job(Kind.PROFILE, each) for each in described), REFRESH_DELAY_SECONDS)


def write_description(context: Context, tx: Transaction, job: Job, llm: Llm) -> None:
    """Erasure cancels the job, and with it a result that is still being written."""
    clicked = context.catalog.entries(load_reader(tx, job.subject).recent_ids).values()
    news = [
        f"({entry.article.category or 'news'}): {headline(entry)} Topics: {', '.join(entry.themes)}"
        for entry in clicked
        if entry.article.is_live(tx.now) and context.settings.llm_may_read(entry.article)
    ][:CLICKS_DESCRIBED]
    if len(news) < MIN_CLICKS:
        return
    reply = llm.chat(render_prompt("newsweave.profiles", "profile", news=news), MAX_TOKENS)
    topics = grounded_topics(reply.text, news, MAX_TOPICS)
    save_interests(tx, job.subject, "llm", Interests(topics, context.encoder.encode(topics)))
