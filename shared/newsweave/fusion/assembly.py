"""Puts sentences, headline, citations and labels together."""

from dataclasses import dataclass

from newsweave.fusion.extractive import extracts
from newsweave.fusion.plan import Plan
from newsweave.fusion.references import story_of
from newsweave.fusion.titles import headline, narrative_headline, push_text
from newsweave.schemas.narrative import (
    CHOSEN_LABEL,
    GENERATED_LABEL,
    GENERATED_SOURCE_TYPE,
    GENRE_LABELS,
    Citation,
    Narrative,
    Sentence,
)
from newsweave.storage.entries import Entry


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


def assemble(
    narrative_id: str,
    revision: int,
    plan: Plan,
    sentences: list[Sentence] | None = None,
    writer: Writer | None = None,
    title: str | None = None,
) -> Narrative:
    """Without `sentences`, it tells the plan's extracts."""
    own, (own_title, titled_by) = extracts(plan), narrative_headline(plan)
    sentences, title = sentences or own, title or own_title
    titled_by = next((entry for entry in plan.references if headline(entry) == title), titled_by)
    by_id = {entry.id: entry for entry in plan.references}
    used = [*(source for sentence in sentences for source in sentence.sources), titled_by.id]
    cited = [by_id[each] for each in dict.fromkeys(used)]
    is_generated = writer is not None and not writer.only_chose
    plain_label = CHOSEN_LABEL if writer else GENRE_LABELS.get(plan.focal.genre)
    return Narrative(
        id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        headline=title,
        short_text=push_text(plan, own, title),
        language=plan.focal.language,
        genre=plan.focal.genre,
        is_headline_only=not plan.facts,
        method="generated" if is_generated else "extractive",
        label=GENERATED_LABEL if is_generated else plain_label,
        digital_source_type=GENERATED_SOURCE_TYPE if is_generated else None,
        model=writer and writer.model,
        prompt_version=writer and writer.prompt_version,
        sources=[entry.id for entry in cited],
        sentences=sentences,
        citations=list(map(citation, cited)),
    )
