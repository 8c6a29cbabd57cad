"""The themes and sources that a reader does not want to see."""

import re
from functools import cached_property, lru_cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from sqlalchemy import bindparam, select

from newsweave.nlp.topics import topics_named
from newsweave.nlp.words import function_words, stem, words
from newsweave.schemas.fields import Label
from newsweave.storage.entries import OPENING_CHARACTERS, Entry
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.ranking import mutes
from newsweave.storage.transaction import Transaction

MAX_MUTES = 100
Phrases = Annotated[
    list[Label],
    Field(max_length=MAX_MUTES),
    AfterValidator(lambda given: list(dict.fromkeys(filter(None, given)))),
]

_MUTES = Prepared(select(mutes.c.themes, mutes.c.sources).where(mutes.c.reader_id == bindparam("reader_id")))
# Thai, Japanese and Chinese put no space between words, and Korean none before its particles.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Mutes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    themes: Phrases = []
    sources: Phrases = []

    @cached_property
    def _sources(self) -> set[str]:
        return {source.casefold() for source in self.sources}

    def hide_source(self, casefolded: str) -> bool:
        return casefolded in self._sources

    @cached_property
    def _topics(self) -> set[str]:
        return {path for theme in self.themes for path in topics_named(theme)}

    def hide_themes(self, entry: Entry) -> bool:
        """By the topic that a theme names, or if all its words stand in the category, themes or opening."""
        if not self.themes:
            return False
        if not self._topics.isdisjoint(entry.topics):
            return True
        article = entry.for_readers  # Or mutes could be used to guess at paid text.
        text = "\n".join([article.category or "", *entry.shown_themes, article.opening(OPENING_CHARACTERS)])
        return any(_mentions(text, theme, entry.language) for theme in self.themes)


NO_MUTES = Mutes()


def _mentions(text: str, theme: str, language: str) -> bool:
    if _UNSPACED.search(theme):
        return theme in text
    if _stems(theme, "en"):
        # A short text's language may be misjudged, so English endings always count.
        return any(_stems(theme, each) <= _stems(text, each) for each in {"en", language})
    # "US" and "WHO" differ from function words only by their capitals.
    return bool(re.search(rf"(?<!\w){re.escape(theme)}(?!\w)", text))


@lru_cache(maxsize=5_000)
def _stems(text: str, language: str) -> frozenset[str]:
    """Other languages' stop lists hold words that a reader may mean, so they are not used."""
    return frozenset(stem(word, language) for word in words(text) if word.lower() not in function_words())


def load_mutes(tx: Transaction, reader_id: str | None) -> Mutes:
    rows = tx.run(_MUTES, reader_id=reader_id) if reader_id else []
    return Mutes(themes=rows[0][0], sources=rows[0][1]) if rows else NO_MUTES
