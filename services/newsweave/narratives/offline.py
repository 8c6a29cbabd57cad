"""A narrative for a list of articles, written as the service writes it but without a database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import assemble
from newsweave.fusion.checking import Entailment
from newsweave.fusion.plan import Plan, plan
from newsweave.fusion.references import JUDGED, reference_set
from newsweave.fusion.writing import is_worth_writing, write
from newsweave.models.llm import Llm
from newsweave.nlp.analyser import Analyser
from newsweave.nlp.analysis import TOLD_AS_FACT
from newsweave.schemas.fields import digest
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode, unit

# What a cosine of 1 with an interest adds to a sentence's value.
INTEREST_WEIGHT = 2


@dataclass(frozen=True)
class Fuser:
    """`models` gives the LLM and the checker, and is called only if they are needed."""

    settings: ModelSettings
    encode: Encode
    analyser: Analyser
    models: Callable[[], tuple[Llm, Entailment]]

    def fuse(self, entries: Sequence[Entry], interests: Sequence[str] = ()) -> Narrative:
        planned = self.plan(entries, interests)
        key = f"{digest(planned.references[0].id, size=8)}-0"
        if self.settings.llm_enabled and is_worth_writing(planned.references, self.settings):
            draft = write(planned, *self.models(), self.settings)
            if draft.writer:
                return assemble(key, 1, planned, draft.sentences, draft.writer, draft.headline)
        return assemble(key, 1, planned)

    def plan(self, entries: Sequence[Entry], interests: Sequence[str] = ()) -> Plan:
        """The first report names the event, and reports of other events are left out."""
        story = self._analysed(entries)
        news = [each for each in story if each.genre != "not_news"] or story
        focal = next((each for each in news if each.genre in TOLD_AS_FACT), news[0])
        story.sort(key=lambda entry: -entry.published_at)
        interest = unit(self.encode(interests).sum(axis=0)) if interests else None
        references = reference_set(focal, story, interest)
        return plan(references, emphasis=self._emphasis(references, interests))

    def _analysed(self, entries: Sequence[Entry]) -> list[Entry]:
        """In their order. Of a long list, only the first few and those nearest the first could be told."""
        nearest = sorted(entries, key=lambda each: -float(each.semantic @ entries[0].semantic))
        wanted = {*entries[:JUDGED], *nearest[: 4 * JUDGED]}
        return [
            each if each.analysis else each.analysed(self.analyser.analyse(each.article))
            for each in entries
            if each in wanted
        ]

    def _emphasis(self, references: Sequence[Entry], interests: Sequence[str]) -> dict[str, float]:
        passages = [passage for entry in references for passage in entry.passages]
        if not (passages and interests):
            return {}
        match = (np.array([each.vector for each in passages]) @ self.analyser.encode(interests).T).max(axis=1)
        gains = INTEREST_WEIGHT * (match - np.median(match))
        return dict(zip((each.text for each in passages), gains.tolist(), strict=True))
