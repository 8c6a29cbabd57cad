"""Withdrawals and erasures, logged outside the database so that a restore can apply them again."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from newsweave.events.topic import Event, Topic

WITHDRAWN = ("canceled", "withheld")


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


class ReaderTombstone(Event):
    """`id` is a digest of the reader's."""

    kind: Literal["reader"] = "reader"
    id: str
    time: float


Tombstone = ArticleTombstone | ReaderTombstone
TOMBSTONES: Topic[Tombstone] = Topic(
    "tombstones",
    TypeAdapter(Annotated[Tombstone, Field(discriminator="kind")]),
    lambda event: f"{event.kind}:{event.id}",
    compacted=True,
    expires=False,
)
