"""What each source allows. The limits are written into its articles, where every service sees them."""

from collections.abc import Mapping
from typing import get_args
from urllib.parse import urlsplit

from newsweave.config.ingest import SourceRights
from newsweave.ingest.identity import feed_publisher
from newsweave.schemas.article import Article, Use
from newsweave.text.sentences import shorten

LINK_TEXT_CHARACTERS = 80


def restricted(article: Article, sources: Mapping[str, SourceRights]) -> Article:
    """The strictest of the article's own terms and of every setting that names it."""
    if article.status != "usable" or not (sources or article.use == "link"):
        return article
    terms: list[Article | SourceRights] = [
        article,
        *(each for name, each in sources.items() if _names(name, article)),
    ]
    use = min((each.use for each in terms), key=get_args(Use).index)
    changes: dict[str, object] = {"use": use, "outside_llm": all(each.outside_llm for each in terms)}
    if use == "link":
        changes |= {
            "title": article.title or shorten(article.text, LINK_TEXT_CHARACTERS),
            "abstract": "",
            "body": "",
        }
    return article.model_copy(update=changes)


def _names(name: str, article: Article) -> bool:
    """A setting names a source, a site, a key's owner or a feed's URL, or everything with `*`."""
    *publishers, _ = article.id.split(":", 2)
    site = urlsplit(article.url or "").hostname
    return (
        name.casefold() in ("*", (article.source or "").casefold())
        or f".{site}".casefold().endswith(f".{name.casefold()}")
        or not {name, feed_publisher(name)}.isdisjoint(publishers)
    )
