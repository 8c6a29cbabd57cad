"""Puts sentences, headline, citations and labels together."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.extractive import headline
from newsweave.fusion.references import story_of
from newsweave.schemas.narrative import (
    CHOSEN_LABEL,
    GENERATED_LABEL,
    GENERATED_SOURCE_TYPE,
    SHORT_TEXT_CHARACTERS,
    Citation,
    Narrative,
    Sentence,
)
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses

OPINION_LABEL = "Opinion: these are the author's views."


@dataclass(frozen=True)
class Writer:
    model: str
    prompt_version: str
    only_chose: bool = False


def citation(entry: Entry) -> Citation:
    return Citation(
        id=entry.id,
        revision=entry.revision,
        title=headline(entry),
        url=entry.article.url,
        source=entry.article.source,
        published_at=entry.article.published_at,
    )


def short_text(lead: str, title: str, focal: Entry) -> str:
    """Never cut in mid-sentence, since the end may hold the "police said" or the "not"."""
    prefix = "Opinion: " if focal.article.opinion else ""
    forms = [lead, *(f"{clause}." for clause in main_clauses(lead)), title]
    pointer = f"A new report from {focal.article.source}" if focal.article.source else "A new report"
    return next(
        (prefix + form for form in forms if len(prefix + form) <= SHORT_TEXT_CHARACTERS),
        pointer[:SHORT_TEXT_CHARACTERS],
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
    title = title or headline(focal)
    titled_by = next((entry.id for entry in references if headline(entry) == title), focal.id)
    by_id = {entry.id: entry for entry in references}
    used = [*(source for sentence in sentences for source in sentence.sources), titled_by]
    cited = [by_id[each] for each in dict.fromkeys(used)]
    is_generated = writer is not None and not writer.only_chose
    plain_label = CHOSEN_LABEL if writer else OPINION_LABEL if focal.article.opinion else None
    return Narrative(
        id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        headline=title,
        short_text=short_text(sentences[0].text, title, focal),
        method="generated" if is_generated else "extractive",
        label=GENERATED_LABEL if is_generated else plain_label,
        digital_source_type=GENERATED_SOURCE_TYPE if is_generated else None,
        model=writer and writer.model,
        prompt_version=writer and writer.prompt_version,
        sources=[entry.id for entry in cited],
        sentences=sentences,
        citations=list(map(citation, cited)),
    )
