from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from pydantic_settings import NoDecode

from newsweave.config.durations import DAY, HOUR
from newsweave.config.lists import CommaSeparated
from newsweave.schemas.article import PaidText, Use


class SourceRights(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    use: Use = "rewrite"
    outside_llm: bool = True
    paid_text: PaidText | None = None
    owner: str | None = None


class IngestSettings(BaseModel):
    feeds: Annotated[list[Annotated[str, Field(pattern=r"^(?i:https?)://")]], NoDecode, CommaSeparated] = []
    feeds_opml: Path | None = None
    poll_seconds: Annotated[float, Field(gt=0)] = 300
    fetch_seconds: Annotated[float, Field(gt=0, le=120)] = 30
    max_feed_bytes: Annotated[int, Field(gt=0)] = 16 * 2**20
    sources: dict[str, SourceRights] = {}
    article_retention_days: Annotated[float, Field(gt=0)] = 90
    reader_retention_days: Annotated[float, Field(gt=0)] = 90

    @property
    def article_seconds(self) -> float:
        return self.article_retention_days * DAY

    @property
    def reader_seconds(self) -> float:
        return self.reader_retention_days * DAY

    @property
    def sweep_seconds(self) -> float:
        """Between searches of whole tables for what has outlived its article or its reader."""
        return min(max(min(self.article_seconds, self.reader_seconds) / 20, 10), HOUR)
