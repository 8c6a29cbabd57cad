from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from newsweave.schemas.article import Genre

SHORT_TEXT_CHARACTERS = 178
GENERATED_LABEL = "Written by AI from the cited sources, and checked against them."
HEADLINE_LABEL = "The headline was written by AI from the cited sources, and checked against them."
CHOSEN_LABEL = "AI chose what to tell. The words are the sources' own."
GENRE_LABELS: dict[Genre, str] = {
    "opinion": "Opinion: these are the author's views.",
    "satire": "Satire: this is not news.",
    "advert": "Advertisement: this text was paid for.",
    "press_release": "Press release: these are the issuer's own words.",
    "live_blog": "Live coverage: this may be out of date.",
    "not_news": "This page is no news report.",
}
GENERATED_SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"


class Sentence(BaseModel):
    text: str
    sources: list[str] = Field(description="Ids of the articles that support it, the main one first.")
    outlet: str | None = Field(None, description="The main source's outlet.")
    published_at: datetime | None = Field(
        None, description="The main source's time, which dates its 'today'."
    )
    passages: dict[str, str] = Field(
        {}, description="Each source's own sentences, one a line, where they differ from `text`."
    )
    generated: bool = Field(False, description="Whether the words are the LLM's and not the source's own.")
    evidence: str | None = Field(None, description="For a written sentence, the passages that it rests on.")
    support: float | None = Field(None, description="For a written sentence, the checker's score.")


class Citation(BaseModel):
    """A source, as it stood when the narrative was written."""

    id: str
    revision: int
    title: str
    url: str | None
    source: str | None
    published_at: datetime | None


class Development(BaseModel):
    """A step in a story, in its source's own words."""

    text: str
    citation: Citation


class Narrative(BaseModel):
    id: str
    story_id: str
    revision: int
    headline: str
    short_text: str = Field(
        description=f"At most {SHORT_TEXT_CHARACTERS} characters, checked or the source's own."
    )
    language: str | None = Field(None, description="An ISO 639 code, or `und`.")
    genre: Genre = Field("report", description="Only a `report` and a `fact_check` are told as fact.")
    is_headline_only: bool = Field(False, description="The article has no text, or is not yet analysed.")
    method: Literal["extractive", "generated"]
    label: str | None = Field(
        None, description="A notice to show with a model's work, or with text that is no report."
    )
    digital_source_type: str | None = Field(None, description="The IPTC term that marks generated text.")
    model: str | None = Field(None, description="The LLM that wrote or chose the sentences.")
    headline_model: str | None = Field(None, description="The model that wrote the headline.")
    prompt_version: str | None = None
    sources: list[str] = Field(
        description="Ids of the cited articles by first mention, so the focal one first."
    )
    sentences: list[Sentence]
    citations: list[Citation]
    whats_new: bool = Field(False, description="The reader has read the story, and gets only its new facts.")
    timeline: list[Development] = Field([], description="With `whats_new`, the rest, oldest first.")
