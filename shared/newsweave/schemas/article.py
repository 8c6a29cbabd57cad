from collections.abc import Iterable, Mapping
from math import inf
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from newsweave.schemas.fields import MAX_ABSTRACT, MAX_BODY, MAX_IDS, MAX_TITLE, MAX_URL, Id, Instant, Label

Status = Literal["usable", "withheld", "canceled"]
Use = Literal["link", "quote", "rewrite"]
PaidText = Literal["title", "abstract", "body"]
UNTITLED_PAID = "An article for subscribers"
Genre = Literal[
    "report", "fact_check", "opinion", "satire", "advert", "press_release", "live_blog", "not_news"
]
SpanKind = Literal["quotation", "caption", "heading", "list_item"]
MAX_SPANS = 1_000
_ALWAYS = (-inf, inf)


class Span(BaseModel):
    """A paragraph that is not the article's own running text: `body[start:end]`, in Unicode code points."""

    model_config = ConfigDict(frozen=True)

    kind: SpanKind
    start: Annotated[int, Field(ge=0)]
    end: Annotated[int, Field(ge=1)]


def check_spans(spans: Iterable[Span], body: str) -> None:
    end = 0
    for span in spans:
        if not end <= span.start < span.end <= len(body):
            raise ValueError("spans must lie inside the body, in order and without overlap")
        end = span.end


class Article(BaseModel):
    """An article in plain text. A title or some text is enough; a canceled one needs neither."""

    model_config = ConfigDict(frozen=True)

    id: Id
    title: Annotated[str, Field(max_length=MAX_TITLE)] = ""
    abstract: Annotated[str, Field(max_length=MAX_ABSTRACT)] = ""
    body: Annotated[str, Field(max_length=MAX_BODY)] = ""
    url: Annotated[str, Field(max_length=MAX_URL, pattern=r"^[Hh][Tt][Tt][Pp][Ss]?://")] | None = None
    source: Label | None = None
    category: Label | None = None
    language: Label | None = None
    published_at: Instant | None = None
    updated_at: Instant | None = None
    version: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    status: Status = "usable"
    embargo_until: Instant | None = None
    expires_at: Instant | None = None
    related_ids: Annotated[tuple[Id, ...], Field(max_length=MAX_IDS)] = ()
    use: Use = Field("rewrite", description="The most that may be done with the text.")
    outside_llm: bool = Field(True, description="Whether the text may be sent to an outside LLM.")
    opinion: bool = Field(False, description="Whether the genre is `opinion`.")
    genre: Genre | None = Field(None, description="The kind of text, if the publisher declares it.")
    paywalled: bool = Field(False, description="Whether the text is for subscribers only.")
    paid_text: PaidText = Field(
        "abstract", description="How far readers get a paywalled article. Set by its source's rights."
    )
    spans: Annotated[tuple[Span, ...], Field(max_length=MAX_SPANS)] = ()

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.status == "usable" and not (self.title or self.abstract or self.body):
            raise ValueError("an article needs a title, an abstract or a body")
        check_spans(self.spans, self.body)
        if self.opinion != (self.genre == "opinion"):
            genre = self.genre or "opinion"
            self.__dict__.update(genre=genre, opinion=genre == "opinion")
        return self

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Another body ends the old one's spans, and `opinion` follows another genre."""
        if update and update.get("body", self.body) != self.body:
            update = {"spans": (), **update}
        if update and "genre" in update:
            update = {**update, "opinion": update["genre"] == "opinion"}
        return super().model_copy(update=update, deep=deep)

    @property
    def text(self) -> str:
        """The abstract and the body, without the abstract twice."""
        if self.body.startswith(self.abstract):
            return self.body
        return f"{self.abstract}\n\n{self.body}".strip()

    def for_readers(self) -> Self:
        """The article as it may be told. The rest of a paywalled one only informs ranking and stories."""
        if not self.paywalled or self.paid_text == "body":
            return self
        abstract = self.abstract if self.paid_text == "abstract" else ""
        title = self.title or ("" if abstract else UNTITLED_PAID)
        return self.model_copy(update={"title": title, "abstract": abstract, "body": ""})

    def opening(self, characters: int) -> str:
        """The title and the start of the text."""
        return f"{self.title}\n{self.text[:characters]}".strip()

    @property
    def live_span(self) -> tuple[float, float]:
        """From the end of its embargo to its expiry."""
        if self.embargo_until is None and self.expires_at is None:
            return _ALWAYS
        start = self.embargo_until.timestamp() if self.embargo_until else -inf
        return start, self.expires_at.timestamp() if self.expires_at else inf

    def is_live(self, now: float) -> bool:
        """The one eligibility check: whether the article may be served or cited at `now`."""
        start, end = self.live_span
        return self.status == "usable" and start <= now < end
