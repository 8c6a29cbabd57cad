from collections.abc import Iterable

from pydantic import TypeAdapter

from newsweave.events.topic import Event, Topic


class ArticleChanged(Event):
    """A stage has finished with this revision of an article. A bulk import does not `notify`."""

    article_id: str
    revision: int
    notify: bool = True


def latest_revisions(events: Iterable[ArticleChanged]) -> dict[str, int]:
    revisions: dict[str, int] = {}
    for event in events:
        revisions[event.article_id] = max(event.revision, revisions.get(event.article_id, 0))
    return revisions


ARTICLES = Topic("articles", TypeAdapter(ArticleChanged), lambda event: event.article_id, compacted=True)
THEMED = Topic("themed", ARTICLES.schema, ARTICLES.key, compacted=True)
ANALYSED = Topic("analysed", ARTICLES.schema, ARTICLES.key, compacted=True)
EMBEDDED = Topic("embedded", ARTICLES.schema, ARTICLES.key, compacted=True)
