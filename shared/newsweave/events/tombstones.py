"""Withdrawals, late embargoes and erasures, logged outside the database for a restore to apply again."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter

from newsweave.events.topic import Event, Topic
from newsweave.schemas.article import Article
from newsweave.schemas.fields import instant

WITHDRAWN = ("canceled", "withheld")
# Other services load only "usable" rows, so to them an article under embargo does not exist.
EMBARGOED = "embargoed"


class ArticleTombstone(Event):
    """What is stored of a withdrawn or withheld article. `document` has its status and version, no text."""

    kind: Literal["article"] = "article"
    id: str
    time: float
    revision: int
    document: str
    fingerprints: list[str]
    link: str | None = None
    guid: str | None = None
    site_guid: str | None = None
    date_mark: str | None = None


class EmbargoTombstone(Event):
    """An embargo on an article that was stored before. `fingerprints` are those of its earlier forms."""

    kind: Literal["embargo"] = "embargo"
    id: str
    time: float
    revision: int
    until: datetime
    version: int | None = None
    updated_at: datetime | None = None
    fingerprints: list[str]

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        """Takes a row of `articles`."""
        article = Article.model_validate_json(row["document"])
        return cls(
            id=article.id,
            time=row["received_at"],
            revision=row["revision"],
            until=instant(article.live_span[0]),
            version=article.version,
            updated_at=article.updated_at,
            fingerprints=row["fingerprints"][:-1],
        )


class ReaderTombstone(Event):
    """`id` is a digest of the reader's."""

    kind: Literal["reader"] = "reader"
    id: str
    time: float


Tombstone = ArticleTombstone | EmbargoTombstone | ReaderTombstone
TOMBSTONES: Topic[Tombstone] = Topic(
    "tombstones",
    TypeAdapter(Annotated[Tombstone, Field(discriminator="kind")]),
    lambda event: f"{event.kind}:{event.id}",
    compacted=True,
    expires=False,
)
