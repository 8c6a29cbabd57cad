"""A narrative for a list of articles, written as the service writes it but without a database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from newsweave.config.models import ModelSettings
from newsweave.fusion.assembly import assemble
from newsweave.fusion.emphasis import emphasis
from newsweave.fusion.plan import Plan, plan
from newsweave.fusion.references import JUDGED, reference_set
from newsweave.fusion.writing import Writer, is_worth_writing
from newsweave.nlp.analyser import Analyser
from newsweave.nlp.analysis import TOLD_AS_FACT
from newsweave.schemas.fields import digest
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode, unit


@dataclass(frozen=True)
class Fuser:
    """`writer` loads the LLM, and is called only if that is needed."""

    settings: ModelSettings
    encode: Encode
    analyser: Analyser
    writer: Callable[[], Writer]

    def fuse(self, entries: Sequence[Entry], interests: Sequence[str] = ()) -> Narrative:
        planned = self.plan(entries, interests)
        key = f"{digest(planned.references[0].id, size=8)}-0"
        if self.settings.llm_enabled and is_worth_writing(planned.references, self.settings):
            return assemble(key, 1, planned, self.writer().write(planned, interests))
        return assemble(key, 1, planned)

    def plan(self, entries: Sequence[Entry], interests: Sequence[str] = ()) -> Plan:
        """The first report names the event, and reports of other events are left out."""
        story = self._analysed(entries)
        news = [each for each in story if each.genre != "not_news"] or story
        focal = next((each for each in news if each.genre in TOLD_AS_FACT), news[0])
        story.sort(key=lambda entry: -entry.published_at)
        interest = unit(self.encode(interests).sum(axis=0)) if interests else None
        references = reference_set(focal, story, interest)
        return plan(references, emphasis=emphasis(references, interests, self.analyser.encode))

    def _analysed(self, entries: Sequence[Entry]) -> list[Entry]:
        """In their order. Of a long list, only the first few and those nearest the first could be told."""
        nearest = sorted(entries, key=lambda each: -float(each.semantic @ entries[0].semantic))
        wanted = {*entries[:JUDGED], *nearest[: 4 * JUDGED]}
        return [
            each if each.analysis else each.analysed(self.analyser.analyse(each.article))
            for each in entries
            if each in wanted
        ]
