"""Puts sentences, headline, citations and labels together."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.headlines import headline, short_text
from newsweave.fusion.references import story_of
from newsweave.schemas.narrative import GENERATED_LABEL, GENERATED_SOURCE_TYPE, Citation, Narrative, Sentence
from newsweave.storage.entries import Entry

OPINION_LABEL = "Opinion: these are the author's views."


@dataclass(frozen=True)
class Writer:
    model: str
    prompt_version: str


def citation(entry: Entry) -> Citation:
    return Citation(
        id=entry.id,
        revision=entry.revision,
        title=headline(entry),
        url=entry.article.url,
        source=entry.article.source,
        published_at=entry.article.published_at,
    )


def assemble(
    narrative_id: str,
    revision: int,
    sentences: list[Sentence],
    references: Sequence[Entry],
    writer: Writer | None = None,
    title: str | None = None,
) -> Narrative:
    focal = references[0]
    cited = [entry for entry in references if any(entry.id in sentence.sources for sentence in sentences)]
    title = title or headline(focal)
    return Narrative(
        id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        headline=title,
        short_text=short_text(sentences[0].text, title, focal),
        method="generated" if writer else "extractive",
        label=GENERATED_LABEL if writer else OPINION_LABEL if focal.article.opinion else None,
        digital_source_type=writer and GENERATED_SOURCE_TYPE,
        model=writer and writer.model,
        prompt_version=writer and writer.prompt_version,
        sources=[entry.id for entry in cited],
        sentences=sentences,
        citations=list(map(citation, cited)),
    )
