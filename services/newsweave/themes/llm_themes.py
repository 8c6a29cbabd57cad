"""The LLM's themes (GNR Table 1) replace the quick ones."""

from newsweave.config.settings import Settings
from newsweave.events.articles import THEMED, ArticleChanged
from newsweave.models.llm import Llm
from newsweave.models.prompts import render_prompt
from newsweave.runtime.jobs import Job
from newsweave.schemas.article import Article
from newsweave.storage.entries import OPENING_CHARACTERS, load_articles
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction
from newsweave.text.topics import grounded_topics
from newsweave.themes.keyphrases import MAX_THEMES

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
    unchanged = themes.update().where(themes.c.article_id == article.id, themes.c.revision == job.revision)
    if found and tx.execute(unchanged.values(method="llm", themes=found)):
        tx.emit(THEMED, [ArticleChanged(article_id=article.id, revision=job.revision)])
