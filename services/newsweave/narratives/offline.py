"""A narrative for a list of articles, written as the service writes it but without a database."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import assemble
from newsweave.fusion.checking import Entailment
from newsweave.fusion.datelines import dated
from newsweave.fusion.extractive import extract
from newsweave.fusion.references import reference_set
from newsweave.fusion.selection import select
from newsweave.fusion.writing import is_worth_writing, write
from newsweave.models.llm import Llm
from newsweave.schemas.fields import digest
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode, Vectors, unit
from newsweave.text.error_pages import is_error_page
from newsweave.text.furniture import is_furniture

# What a cosine of 1 with an interest is worth, in units of expected F1.
INTEREST_WEIGHT = 0.3


@dataclass(frozen=True)
class Fuser:
    """`models` gives the LLM and the checker, and is called only if they are needed."""

    settings: ModelSettings
    encode: Encode
    models: Callable[[], tuple[Llm, Entailment]]

    def fuse(self, entries: Sequence[Entry], interests: Sequence[str] = ()) -> Narrative:
        """The first entry is focal, unless it is a mere notice. Reports of other events are left out."""
        focal = next((each for each in entries if not _is_notice(each)), entries[0])
        story = sorted(entries, key=lambda entry: -entry.published_at)
        wanted = self.encode(interests) if interests else None
        references = reference_set(focal, story, None if wanted is None else unit(wanted.sum(axis=0)))
        picks = select(references, emphasis=None if wanted is None else self._emphasis(references, wanted))
        sentences, writer, headline = list(map(extract, picks)), None, None
        if self.settings.llm_enabled and is_worth_writing(references, self.settings):
            draft = write(picks, *self.models(), self.settings)
            if draft.writer:
                sentences, writer, headline = draft.sentences, draft.writer, draft.headline
        key = f"{digest(focal.id, size=8)}-0"
        return dated(assemble(key, 1, sentences, references, writer, headline), time.time())

    def _emphasis(self, references: Sequence[Entry], wanted: Vectors) -> dict[str, float]:
        texts = [passage.text for entry in references for passage in entry.passages]
        match = (self.encode(texts) @ wanted.T).max(axis=1)
        return dict(zip(texts, (INTEREST_WEIGHT * (match - np.median(match))).tolist(), strict=True))


def _is_notice(entry: Entry) -> bool:
    return not entry.article.title and (is_error_page(entry.article.text) or is_furniture(entry.lead))
