"""What each source allows. The limits are written into its articles, where every service sees them."""

from collections.abc import Mapping
from typing import get_args
from urllib.parse import urlsplit

from newsweave.config.ingest import SourceRights
from newsweave.ingest.identity import feed_publisher
from newsweave.nlp.sentences import shorten
from newsweave.schemas.article import Article, PaidText, Use

LINK_TEXT_CHARACTERS = 80


def restricted(article: Article, sources: Mapping[str, SourceRights]) -> Article:
    """The strictest of the article's own terms and of every setting that names it."""
    if article.status != "usable" or not (sources or article.use == "link" or article.paywalled):
        return article
    settings = [each for name, each in sources.items() if _names(name, article)]
    terms: list[Article | SourceRights] = [article, *settings]
    use = min((each.use for each in terms), key=get_args(Use).index)
    changes: dict[str, object] = {"use": use, "outside_llm": all(each.outside_llm for each in terms)}
    if article.paywalled:
        allowed = [each.paid_text for each in settings if each.paid_text]
        changes["paid_text"] = min(allowed, key=get_args(PaidText).index, default="abstract")
    if _borrows_a_name(article, sources):
        changes["source"] = None
    article = article.model_copy(update=changes)
    if use == "link":
        free = article.for_readers()
        title = free.title or shorten(free.text, LINK_TEXT_CHARACTERS)
        return article.model_copy(update={"title": title, "abstract": "", "body": ""})
    return article


def _borrows_a_name(article: Article, sources: Mapping[str, SourceRights]) -> bool:
    return any(
        each.owner
        and name.casefold() == (article.source or "").casefold()
        and not _is_sent_by(each.owner, article)
        for name, each in sources.items()
    )


def _is_sent_by(name: str, article: Article) -> bool:
    """Only the start of an id is beyond its sender's choice."""
    return article.id.startswith((f"{name}:", f"{feed_publisher(name)}:"))


def _names(name: str, article: Article) -> bool:
    """A setting names a source, a site, a key's owner or a feed's URL, or everything with `*`."""
    *publishers, _ = article.id.split(":", 2)
    site = urlsplit(article.url or "").hostname
    return (
        name.casefold() in ("*", (article.source or "").casefold())
        or f".{site}".casefold().endswith(f".{name.casefold()}")
        or not {name, feed_publisher(name)}.isdisjoint(publishers)
    )
