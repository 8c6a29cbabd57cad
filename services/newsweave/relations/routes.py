from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.routing import Match
from starlette.types import Scope

from newsweave.api.viewer import Viewer
from newsweave.relations.likeness import closeness
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.storage.entries import load_article
from newsweave.storage.mutes import load_mutes
from newsweave.storage.vector_index import Probe

# A cosine. Related coverage is looser than a story, and reaches back any distance in time.
RELATED = 0.5
DEPTHS = (100, 1_000)


class RelatedArticle(BaseModel):
    article: Article
    story_id: str
    score: float


class Related(BaseModel):
    story_id: str | None = Field(description="Null in the moment before a new article is placed.")
    items: list[RelatedArticle]


class _EndsInRelated(APIRoute):
    """With its slash escaped, "/related" is the end of an article's id."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return super().matches(scope) if scope["raw_path"].endswith(b"/related") else (Match.NONE, {})


def routes(context: Context) -> APIRouter:
    router = APIRouter(route_class=_EndsInRelated)
    catalog = context.catalog

    @router.get("/v1/articles/{article_id:path}/related", tags=["relations"])
    def related(article_id: str, viewer: Viewer, limit: Annotated[int, Query(ge=1, le=50)] = 10) -> Related:
        """The publisher's own links, then the article's story and other close coverage, best first."""
        with context.database.transaction() as tx:
            article, mutes = load_article(tx, article_id), load_mutes(tx, viewer)
            if article is None or not catalog.may_open(tx, article, viewer):
                raise HTTPException(404, "No such article")
        if not (entry := catalog.entries([article_id]).get(article_id)):
            return Related(story_id=None, items=[])
        story = [each.id for each in catalog.stories([entry.story_id]).get(entry.story_id, [])]
        linked = {*article.related_ids, *story}
        for depth in DEPTHS:
            [nearest] = context.index.nearest([Probe(entry.semantic)], depth)
            shown = catalog.shown([*article.related_ids, *story, *nearest], mutes)
            # Articles that may not be shown must not crowd out those that may.
            if len(shown) > limit or len(nearest) < depth:
                break
        items = [
            RelatedArticle(article=other.for_readers, story_id=other.story_id, score=score)
            for other in shown.values()
            if other.id != article_id
            if (score := closeness(entry, other)) >= RELATED or other.id in linked
        ]
        items.sort(
            key=lambda item: (
                item.article.id not in article.related_ids,
                item.article.id not in linked,
                -item.score,
            )
        )
        return Related(story_id=entry.story_id, items=items[:limit])

    return router
