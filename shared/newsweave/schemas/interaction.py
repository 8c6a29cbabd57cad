from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from newsweave.schemas.fields import MAX_IDS, IdOrNumber, Instant


class Interaction(BaseModel):
    """A reader saw or opened articles. One that repeats a reader's `id` is counted once."""

    model_config = ConfigDict(frozen=True)

    id: IdOrNumber | None = None
    type: Literal["impression", "click"]
    reader_id: IdOrNumber
    article_id: IdOrNumber | None = None
    article_ids: Annotated[tuple[IdOrNumber, ...], Field(max_length=MAX_IDS)] = ()
    time: Instant | None = None
    request_id: IdOrNumber | None = None
    position: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    narrative_id: IdOrNumber | None = None
    revision: Annotated[int, Field(ge=0, lt=2**31)] | None = None

    @model_validator(mode="after")
    def _names_articles(self) -> Self:
        if bool(self.article_id) == bool(self.article_ids):
            raise ValueError("give either article_id or article_ids")
        return self

    @property
    def articles(self) -> tuple[str, ...]:
        return (self.article_id,) if self.article_id else tuple(dict.fromkeys(self.article_ids))
