"""The themes and sources that a reader does not want to see."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from sqlalchemy import bindparam, select

from newsweave.schemas.fields import Label
from newsweave.storage.entries import OPENING_CHARACTERS, Entry
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.ranking import mutes
from newsweave.storage.transaction import Transaction
from newsweave.text.words import content_stems

MAX_MUTES = 100
Phrases = Annotated[
    list[Label],
    Field(max_length=MAX_MUTES),
    AfterValidator(lambda given: list(dict.fromkeys(filter(None, given)))),
]

_MUTES = Prepared(select(mutes.c.themes, mutes.c.sources).where(mutes.c.reader_id == bindparam("reader_id")))
# Thai, Japanese and Chinese put no space between words, and Korean none before its particles.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_stems = lru_cache(maxsize=5_000)(content_stems)


class Mutes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    themes: Phrases = []
    sources: Phrases = []

    @cached_property
    def _sources(self) -> set[str]:
        return {source.casefold() for source in self.sources}

    def hide_source(self, casefolded: str) -> bool:
        return casefolded in self._sources

    def hide_themes(self, entry: Entry) -> bool:
        return bool(self.themes) and is_on_any_theme(entry, self.themes)


NO_MUTES = Mutes()


def is_on_any_theme(entry: Entry, themes: Sequence[str]) -> bool:
    """A theme matches if all its words stand in the article's category, themes or opening."""
    article = entry.for_readers  # Or mutes could be used to guess at paid text.
    text = "\n".join([article.category or "", *entry.themes, article.opening(OPENING_CHARACTERS)])
    return any(_mentions(text, theme) for theme in themes)


def _mentions(text: str, theme: str) -> bool:
    if _UNSPACED.search(theme):
        return theme in text
    if stems := _stems(theme):
        return stems <= _stems(text)
    # "US" and "WHO" differ from function words only by their capitals.
    return bool(re.search(rf"(?<!\w){re.escape(theme)}(?!\w)", text))


def load_mutes(tx: Transaction, reader_id: str | None) -> Mutes:
    rows = tx.run(_MUTES, reader_id=reader_id) if reader_id else []
    return Mutes(themes=rows[0][0], sources=rows[0][1]) if rows else NO_MUTES
