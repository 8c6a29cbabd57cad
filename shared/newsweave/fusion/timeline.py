"""The steps of a story, each told once."""

from collections.abc import Sequence

from newsweave.fusion.extractive import extracts
from newsweave.fusion.facts import is_new
from newsweave.fusion.focal import lead_of
from newsweave.fusion.plan import plan
from newsweave.nlp.analysis import TOLD_AS_FACT, Passage
from newsweave.storage.entries import Entry

MAX_STEPS = 8


def developments(story: Sequence[Entry]) -> list[tuple[Entry, str]]:
    """The reports that added a fact, oldest first: how the story began, and its latest steps."""
    known: list[Passage] = []
    steps = []
    for entry in sorted(story, key=lambda entry: (entry.published_at, entry.placed_at, entry.id)):
        lead = lead_of(entry) or entry.title
        if entry.genre in TOLD_AS_FACT and (lead is None or is_new(lead, known)):
            steps.append(entry)
            known += filter(None, [lead])
    return [(entry, _step(entry)) for entry in steps[:1] + steps[1:][1 - MAX_STEPS :]]


def _step(entry: Entry) -> str:
    """Its lead, with what must be told beside it."""
    return " ".join(sentence.text for sentence in extracts(plan([entry], enough_words=0)))
