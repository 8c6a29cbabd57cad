"""What the analysis finds in one revision of an article. Planning a narrative needs no model beyond this."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from newsweave.nlp.figures import numbers
from newsweave.nlp.sentences import is_torn
from newsweave.nlp.words import content_stems
from newsweave.schemas.article import Article, Genre
from newsweave.schemas.fields import digest

Role = Literal[
    "news",
    "detail",
    "background",
    "scene",
    "response",
    "claim",
    "verdict",
    "opinion",
    "disclosure",
    "boilerplate",
]
NameKind = Literal["person", "place", "organisation", "other"]
TOLD_AS_FACT: tuple[Genre, ...] = ("report", "fact_check")


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Name(_Stored):
    text: str
    kind: NameKind


class Passage(_Stored):
    """A sentence or a title. The scores are probabilities.

    One that `leans` needs the sentence before it. A `bare_claim` reads as fact, though its article only
    reports or refutes it. A later report would overtake one that is `provisional`. One that `looks_back`
    follows up an event that was reported before. A `teaser` is a title that does not tell the news.
    `cuts` are the lengths at which it may end, and `attribution` is where its ", police said" begins.
    """

    text: str
    language: str
    position: int = 0
    roles: dict[Role, float] = {}
    leans: float = 0
    bare_claim: float = 0
    provisional: float = 0
    looks_back: float = 0
    teaser: float = 0
    cuts: tuple[int, ...] = ()
    attribution: int | None = None
    names: tuple[Name, ...] = ()
    # The multilingual sentence encoder's unit vector, in 8 bits.
    packed_vector: bytes = b""

    def chance(self, *roles: Role) -> float:
        return sum(self.roles.get(role, 0.0) for role in roles)

    @cached_property
    def answers(self) -> float:
        """How likely it is a response to an accusation, or a verdict on a claim."""
        return self.chance("response", "verdict")

    def shortened(self) -> list[str]:
        """Its beginnings that can stand alone, the longest first. Each still says who said it."""
        start = len(self.text) if self.attribution is None else self.attribution
        end = min((cut for cut in self.cuts if cut > start), default=len(self.text.removesuffix(".")))
        forms = (
            self.text[:cut] + (self.text[start:end] if cut <= start else "") for cut in reversed(self.cuts)
        )
        return [each for each in dict.fromkeys(forms) if len(each) < len(self.text) - 1 and not is_torn(each)]

    def ending_as(self, form: str) -> "Passage":
        """As a sentence, in one of its `shortened` forms."""
        cuts = [cut for cut in self.cuts if cut < len(form) and self.attribution is None]
        return Passage(
            **self.model_dump() | {"text": f"{form.removesuffix('.')}.", "cuts": cuts, "attribution": None}
        )

    @cached_property
    def vector(self) -> NDArray[np.float32]:
        whole = np.frombuffer(self.packed_vector, np.int8).astype(np.float32)
        return whole / np.float32(np.linalg.norm(whole) or 1)

    @cached_property
    def stems(self) -> frozenset[str]:
        return content_stems(self.text, self.language)

    @cached_property
    def numbers(self) -> frozenset[float]:
        return numbers(self.text, self.language)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)


class Analysis(_Stored):
    """`passages` are the sentences that may be told, in order. `names` are the most used first."""

    language: str
    genre: Genre
    # How likely it is an opinion, though not enough to be labelled one.
    opinion: float = 0
    title: Passage | None = None
    passages: tuple[Passage, ...] = ()
    names: tuple[Name, ...] = ()


def text_digest(article: Article) -> str:
    """Of all that an analysis reads, so that a new category or link needs no new one."""
    told = article.for_readers()
    return digest(told.title, told.text, told.spans, told.genre, told.language, size=8)
