"""The narrative that holds now. Every path that serves one comes through here.

A stored narrative is served only while its sources, with their revisions and analyses, are those that it
was written from. Otherwise the reader gets fresh extracts, whatever the LLM's queue looks like.
"""

from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass

from sqlalchemy import func, select

from newsweave.fusion.assembly import assemble
from newsweave.fusion.plan import plan
from newsweave.fusion.references import focal_articles, narrative_id, reference_set, story_of
from newsweave.schemas.fields import digest
from newsweave.schemas.narrative import Narrative
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.mutes import NO_MUTES, Mutes
from newsweave.storage.numbering import first_revision
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.stories import resolve_story
from newsweave.storage.tables.narratives import narratives, retractions
from newsweave.storage.tables.relations import story_aliases
from newsweave.storage.transaction import Transaction

_STORED = Prepared(
    select(*narratives.c["id", "basis", "revision", "document", "llm_tried", "headline_tried"]).where(
        among(narratives.c.id, "ids")
    )
)
_RETRACTED = Prepared(
    select(func.coalesce(story_aliases.c.story_id, retractions.c.story_id)).select_from(
        retractions.outerjoin(story_aliases, story_aliases.c.id == retractions.c.story_id)
    )
)


@dataclass(frozen=True)
class Current:
    narrative: Narrative
    references: list[Entry]
    is_stored: bool = False
    llm_tried: bool = False
    headline_tried: bool = False


def basis(references: Iterable[Entry]) -> str:
    return digest(*((entry.id, entry.revision, entry.found_genre) for entry in references))


def references_now(catalog: Catalog, ids: Collection[str], mutes: Mutes = NO_MUTES) -> dict[str, list[Entry]]:
    """The reference set of each narrative that has a focal article to show."""
    return {
        key: reference_set(focal, story)
        for story in catalog.stories(map(story_of, ids), mutes).values()
        for key, focal in focal_articles(story).items()
        if key in ids
    }


def retracted_stories(tx: Transaction) -> frozenset[str]:
    """The stories that an editor has taken down. A story's narratives share sentences, so all go."""
    return frozenset(row[0] for row in tx.run(_RETRACTED))


def current_narratives(
    tx: Transaction, references: dict[str, list[Entry]], personal: Container[str] = ()
) -> dict[str, Current]:
    """One that an editor has retracted is left out.

    Extracts take the next revision, under which they will be stored. The `personal` ones, from sources of one
    reader's own, never are. They keep the stored revision, so that the next event raises it.
    """
    stored = {key: row for key, *row in tx.run(_STORED, ids=references)}
    current, retracted = {}, retracted_stories(tx)
    unwritten = ("", first_revision(tx) - 1 if len(stored) < len(references) else 0, "")
    for key, sources in references.items():
        if story_of(key) in retracted:
            continue
        written_from, revision, document, *tried = stored.get(key, unwritten)
        if written_from == basis(sources):
            current[key] = Current(Narrative.model_validate_json(document), sources, True, *tried)
        else:
            number = revision if key in personal and key in stored else revision + 1
            current[key] = Current(assemble(key, number, plan(sources)), sources)
    return current


def narratives_for(
    tx: Transaction, catalog: Catalog, ids: Collection[str], mutes: Mutes = NO_MUTES
) -> dict[str, Current]:
    """As everyone gets them, or as a reader with these mutes does."""
    shared = references_now(catalog, ids)
    if mutes is NO_MUTES:
        return current_narratives(tx, shared)
    own = references_now(catalog, ids, mutes)
    return current_narratives(tx, own, {key for key in own if basis(own[key]) != basis(shared.get(key, ()))})


def successor(tx: Transaction, catalog: Catalog, key: str) -> str | None:
    """The narrative that stands for one whose story was merged into another."""
    story_id = resolve_story(tx, story_of(key))
    story = catalog.stories([story_id]).get(story_id) if story_id != story_of(key) else None
    return narrative_id(story[0]) if story else None
