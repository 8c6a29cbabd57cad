"""What a reader needs first, to know who and what a sentence speaks of."""

from collections.abc import Sequence

from newsweave.fusion.planning.draft import Draft, passage_at
from newsweave.nlp.analysis import Passage
from newsweave.storage.entries import Entry

MAX_ANTECEDENTS = 2
MAX_LEANING = 0.15


def is_clear(draft: Draft, entry: Entry, passage: Passage) -> bool:
    """Out of its place, a sentence must lean on nothing, and take up no word or name from untold ones."""
    if _missing_introduction(draft, entry, [passage]):
        return False
    before = passage_at(entry, passage.position - 1)
    if before in draft.facts or (entry in draft.earlier and passage.leans < 0.5):
        return True
    told = " ".join(each.text for each in draft.facts)
    if any(
        name.kind == "person" and " " not in name.text and name.text not in told for name in passage.names
    ):
        return False
    return passage.leans < MAX_LEANING and not (before and passage.stems & before.stems - draft.stems)


def with_antecedents(draft: Draft, entry: Entry, passage: Passage) -> list[Passage]:
    """With the sentences that it leans on, or that bring in a person."""
    group = [passage]
    while len(group) <= MAX_ANTECEDENTS and group[0].leans >= 0.5:
        before = passage_at(entry, group[0].position - 1)
        if not before or before in draft.facts:
            break
        group.insert(0, before)
    introduction = _missing_introduction(draft, entry, group)
    return [introduction, *group] if introduction and introduction.leans < 0.5 else group


def _missing_introduction(draft: Draft, entry: Entry, group: Sequence[Passage]) -> Passage | None:
    """The untold sentence that gives the full name of someone whom the group calls by their surname."""
    told = " ".join(each.text for each in (*draft.facts, *group))
    surnames = tuple(f" {name.text}" for each in group for name in each.names if name.kind == "person")
    introductions = (
        passage
        for passage in entry.passages
        if passage.position < group[0].position
        for name in passage.names
        if name.text.endswith(surnames) and name.text not in told
    )
    return next(introductions, None)
