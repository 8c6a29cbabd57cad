"""The narrative that holds now. Every path that serves one comes through here.

A stored narrative is served only while its reference set, and each source's revision, is the one that
it was written from. Otherwise the reader gets fresh extracts, whatever the LLM's queue looks like.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from newsweave.fusion.extractive import extracts, headline
from newsweave.fusion.references import focal_articles, reference_set, story_of
from newsweave.schemas.fields import digest
from newsweave.schemas.narrative import Citation, Narrative, Sentence
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.transaction import Transaction

_STORED = select(narratives).where(narratives.c.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class Current:
    narrative: Narrative
    references: list[Entry]
    is_stored: bool = False
    llm_tried: bool = False


def basis(references: Iterable[Entry]) -> str:
    return digest(*((entry.id, entry.revision) for entry in references))


def references_now(catalog: Catalog, ids: Collection[str]) -> dict[str, list[Entry]]:
    """The reference set of each narrative that has a live focal article."""
    return {
        narrative_id: reference_set(focal, story)
        for story in catalog.stories(map(story_of, ids)).values()
        for narrative_id, focal in focal_articles(story).items()
        if narrative_id in ids
    }


def current_narratives(tx: Transaction, references: dict[str, list[Entry]]) -> dict[str, Current]:
    stored = {row.id: row for row in tx.rows(_STORED, {"ids": list(references)})}
    current = {}
    for narrative_id, sources in references.items():
        row = stored.get(narrative_id)
        if row and row.basis == basis(sources):
            current[narrative_id] = Current(
                Narrative.model_validate_json(row.document), sources, True, row.llm_tried
            )
        else:
            revision = row.revision + 1 if row else 1
            narrative = assemble(narrative_id, revision, headline(sources[0]), extracts(sources), sources)
            current[narrative_id] = Current(narrative, sources)
    return current


def assemble(
    narrative_id: str,
    revision: int,
    title: str,
    sentences: list[Sentence],
    references: Sequence[Entry],
    model: str | None = None,
) -> Narrative:
    cited = [entry for entry in references if any(entry.id in sentence.sources for sentence in sentences)]
    return Narrative(
        id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        headline=title,
        method="generated" if model else "extractive",
        model=model,
        sources=[entry.id for entry in cited],
        sentences=sentences,
        citations=[
            Citation(
                id=entry.id,
                revision=entry.revision,
                title=headline(entry),
                url=entry.article.url,
                source=entry.article.source,
                published_at=entry.article.published_at,
            )
            for entry in cited
        ],
    )
