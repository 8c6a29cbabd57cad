from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field


class Sentence(BaseModel):
    text: str
    sources: list[str] = Field(description="Ids of the articles that support the sentence.")
    evidence: str | None = Field(None, description="For a generated sentence, the passage that supports it.")
    support: float | None = Field(None, description="For a generated sentence, the checker's score.")


class Citation(BaseModel):
    """A source, as it stood when the narrative was written."""

    id: str
    revision: int
    title: str
    url: str | None
    source: str | None
    published_at: datetime | None


class Narrative(BaseModel):
    id: str
    story_id: str
    revision: int
    headline: str
    method: Literal["extractive", "generated"]
    model: str | None = Field(None, description="The LLM that wrote a generated narrative.")
    sources: list[str] = Field(description="Ids of the cited articles, the focal one first.")
    sentences: list[Sentence]
    citations: list[Citation]
