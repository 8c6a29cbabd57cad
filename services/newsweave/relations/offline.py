"""Stories for a list of articles, formed as the service forms them but without a database."""

from collections.abc import Sequence
from dataclasses import replace

from newsweave.fusion.relation_model import RelationModel
from newsweave.relations.angles import Part, part_in
from newsweave.relations.likeness import Likeness
from newsweave.relations.namesakes import Namesakes
from newsweave.relations.neighbours import Neighbourhood
from newsweave.relations.placement import Placer
from newsweave.relations.rarity import Rarity
from newsweave.schemas.article import Article
from newsweave.storage.entries import OPENING_CHARACTERS, Entry
from newsweave.storage.vectors import Encode


def embed(articles: Sequence[Article], encode: Encode) -> list[Entry]:
    vectors = encode([article.opening(OPENING_CHARACTERS) for article in articles])
    return [Entry(article, 1, [], vector, vector) for article, vector in zip(articles, vectors, strict=True)]


def built_in_likeness(multilingual: bool) -> Likeness:
    return Likeness(Rarity(), RelationModel(), multilingual)


def cluster(entries: Sequence[Entry], likeness: Likeness) -> Placer:
    """Places the articles in the order given."""
    placer, neighbourhood, namesakes = Placer(likeness, {}), Neighbourhood([], entries), Namesakes({})
    for position, entry in enumerate(entries):
        placer.place(entry, neighbourhood.before(position), namesakes.add(entry))
    return placer


def stories(placer: Placer) -> dict[str, list[Entry]]:
    """As the catalog would give them, newest first."""
    found: dict[str, list[Entry]] = {}
    for entry in sorted(placer.moved.values(), key=lambda each: (each.published_at, each.id), reverse=True):
        story_id, part = placer.story_of[entry.id], placer.parts[entry.id]
        placed = replace(entry, story_id=story_id, angle=part.angle, report=part.report)
        found.setdefault(story_id, []).append(placed)
    return found


def as_one_story(entries: Sequence[Entry]) -> list[Entry]:
    """Gives each article its angle, and marks the copies."""
    parts: dict[Entry, Part] = {}
    for entry in entries:
        parts[entry] = part_in(entry, list(parts.items()))
    return [replace(entry, angle=part.angle, report=part.report) for entry, part in parts.items()]
