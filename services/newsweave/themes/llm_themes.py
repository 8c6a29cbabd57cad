"""The LLM's themes (GNR Table 1) follow an article's topics, with `llm_themes`."""

from sqlalchemy import select

from newsweave.config.settings import Settings
from newsweave.events.articles import THEMED, ArticleChanged
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt
from newsweave.nlp.grounding import grounded_topics
from newsweave.runtime.jobs import Job
from newsweave.schemas.article import Article
from newsweave.storage.entries import OPENING_CHARACTERS, load_articles
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction

MAX_THEMES = 3
MAX_TOKENS = 48


def ask_for_themes(llm: Llm, article: Article) -> list[str]:
    text = article.opening(OPENING_CHARACTERS)
    prompt = render_prompt("newsweave.themes", "themes", category=article.category or "news", text=text)
    return grounded_topics(
        llm.chat(prompt, MAX_TOKENS).text, [f"{article.category or ''} {text}"], MAX_THEMES
    )


def write_themes(settings: Settings, tx: Transaction, job: Job, llm: Llm) -> None:
    current, _ = load_articles(tx, {job.subject: job.revision})
    # The settings may have changed since the job was queued.
    if not (current and settings.llm_may_read(current[0])):
        return
    [article] = current
    found = ask_for_themes(llm, article.for_readers())
    unchanged = (themes.c.article_id == article.id) & (themes.c.revision == job.revision)
    both = list(dict.fromkeys([*(tx.value(select(themes.c.themes).where(unchanged)) or ()), *found]))
    if found and tx.execute(themes.update().where(unchanged).values(method="llm", themes=both)):
        tx.emit(THEMED, [ArticleChanged(article_id=article.id, revision=job.revision)])
