"""The steps of a story, each told once."""

from collections.abc import Sequence

from newsweave.fusion.novelty import Facts, facts_of
from newsweave.storage.entries import Entry

MAX_STEPS = 8


def developments(story: Sequence[Entry]) -> list[tuple[Entry, str]]:
    """The leads that added a fact, oldest first: how the story began, and its latest steps."""
    known = Facts()
    found = []
    for entry in sorted(story, key=lambda entry: (entry.published_at, entry.placed_at, entry.id)):
        text = entry.lead
        if not entry.article.opinion and facts_of(text).adds_to(known):
            found.append((entry, text))
            known |= facts_of(text)
    return found[:1] + found[1:][1 - MAX_STEPS :]
