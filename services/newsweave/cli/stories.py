"""`cluster`, `verify` and `fuse`. Each returns whether every line was good."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from newsweave.cli.lines import article_from, good, print_lines, read_lines
from newsweave.config.settings import Settings
from newsweave.fusion.checking import Checker, Verdict, language_to_check
from newsweave.fusion.writing import Writer
from newsweave.models.llm import Llm, load_llm
from newsweave.narratives.offline import Fuser
from newsweave.nlp.analyser import Analyser
from newsweave.nlp.sentences import closed_up, split_sentences
from newsweave.relations import offline
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_BODY, Label
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Vectors

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder

MAX_CLAIM = 5_000
MAX_ARTICLES = 1_000
MAX_INTERESTS = 50


class Models:
    """Each is loaded when it is first needed, which may raise `SetupError`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def without_llm(self) -> "Models":
        """Shares what is loaded already."""
        other = copy(self)
        other.settings = self.settings.model_copy(update={"llm_enabled": False})
        return other

    def encode(self, texts: Sequence[str]) -> Vectors:
        return self._encoder.encode(texts)

    def fuser(self) -> Fuser:
        return Fuser(self.settings, self.encode, self.analyser, self.writer)

    def writer(self) -> Writer:
        return Writer(self.llm, self.checker, self.analyser, self.settings, self.settings.personal_headlines)

    def analysed(self, entry: Entry) -> Entry:
        return entry.analysed(self.analyser.analyse(entry.article))

    @cached_property
    def analyser(self) -> Analyser:
        from newsweave.models.analyser import load_analyser

        return load_analyser(self.settings)

    @cached_property
    def llm(self) -> Llm:
        return load_llm(self.settings)

    @cached_property
    def checker(self) -> Checker:
        from newsweave.models.entailment import EntailmentModel

        return Checker(self.settings, lambda name: EntailmentModel(name).score)

    @cached_property
    def _encoder(self) -> "Encoder":
        from newsweave.cli.services import load_encoder

        return load_encoder(self.settings)


class Claim(BaseModel):
    source: Annotated[str, Field(max_length=MAX_BODY)]
    claim: Annotated[str, Field(max_length=MAX_CLAIM)]

    def checked(self, checker: Checker) -> Verdict:
        language = language_to_check(f"{self.claim} {self.source}")
        return checker.check(self.claim, split_sentences(closed_up(self.source), language), language)


def _listed(interests: Any) -> Any:
    return [interests] if isinstance(interests, str) else [] if interests is None else interests


Interests = Annotated[list[Label], BeforeValidator(_listed), Field(max_length=MAX_INTERESTS)]


class Order(BaseModel):
    articles: Annotated[
        list[Annotated[Article, BeforeValidator(article_from)]], Field(min_length=1, max_length=MAX_ARTICLES)
    ]
    interests: Interests = []

    def fused(self, models: Models) -> Narrative:
        entries = offline.as_one_story(offline.embed(self.articles, models.encode))
        return models.fuser().fuse(entries, list(filter(None, self.interests)))


def cluster(file: Path, models: Models) -> bool:
    items = read_lines(file, article_from)
    articles = good(items)
    entries = offline.embed(articles, models.encode) if articles else []
    story_of = offline.cluster(entries, offline.built_in_likeness(models.settings.multilingual)).story_of
    return print_lines(items, ({"id": each.id, "story": story_of[each.id]} for each in articles))


def verify(file: Path, models: Models) -> bool:
    items = read_lines(file, Claim.model_validate)
    answers = (
        {
            "score": verdict.score,
            "supported": verdict.supported,
            "evidence": verdict.evidence,
            "reason": None if verdict.supported else verdict.reason,
        }
        for verdict in (claim.checked(models.checker) for claim in good(items))
    )
    return print_lines(items, answers)


def fuse(file: Path, models: Models) -> bool:
    items = read_lines(file, Order.model_validate)
    return print_lines(items, (order.fused(models).model_dump(mode="json") for order in good(items)))
