"""Writes a narrative from the sources' own sentences, quickly enough for a request."""

import re
from collections.abc import Sequence

from newsweave.fusion.novelty import Facts, facts_of
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses
from newsweave.text.sentences import shorten
from newsweave.text.words import content_stems, numbers, share_found

TARGET_WORDS = 100
MAX_WORDS = 140
MAX_SENTENCE_CHARACTERS = 700
HEADLINE_CHARACTERS = 120
LEAD_SENTENCES = 4
REPEATED_SHARE = 0.75

_LEANS_ON_EARLIER_TEXT = re.compile(
    r"\W*(he|she|it|they|his|her|its|their|this|that|these|those|but|and|however|also|the move)\b",
    re.IGNORECASE,
)


def headline(focal: Entry) -> str:
    """An untitled article gets its lead's main clause. A long headline is better than half of one."""
    if focal.article.title:
        return focal.article.title
    lead = focal.sentences[0]
    whole = lead.removesuffix(".") if lead[-2:-1].islower() or lead[-2:-1].isdigit() else lead
    forms = [whole, *main_clauses(lead)]
    fitting = next((form for form in forms if len(form) <= HEADLINE_CHARACTERS), forms[-1])
    return shorten(fitting, MAX_SENTENCE_CHARACTERS)


def lead(entry: Entry) -> str:
    return shorten(entry.sentences[0], MAX_SENTENCE_CHARACTERS)


def leans_on_earlier_text(text: str) -> bool:
    return bool(_LEANS_ON_EARLIER_TEXT.match(text))


def repeats(text: str, earlier: Sequence[Sentence]) -> bool:
    """Whether the text has no new figure and few new words."""
    said = " ".join(sentence.text for sentence in earlier)
    return (
        numbers(text) <= numbers(said)
        and share_found(content_stems(text), content_stems(said)) >= REPEATED_SHARE
    )


def extracts(references: Sequence[Entry], known: Facts | None = None) -> list[Sentence]:
    """Each source's first new sentence, then more of the focal article while there is room."""
    focal = references[0]
    lead = [_quote(focal.sentences[0], references, focal)]
    others: list[Sentence] = []
    for entry in references[1:]:
        for place, text in enumerate(entry.sentences[:LEAD_SENTENCES]):
            stands_alone = place == 0 or not leans_on_earlier_text(text)
            if stands_alone and fits(text, lead + others, MAX_WORDS) and not repeats(text, lead + others):
                others.append(_quote(text, references, entry))
                break
    # These stay in an unbroken run, so that each "he" still follows the name that it stands for.
    for text in focal.sentences[1:LEAD_SENTENCES]:
        if not fits(text, lead + others, TARGET_WORDS) or repeats(text, lead + others):
            break
        lead.append(_quote(text, references, focal))
    return [each for each in lead + others if not known or facts_of(each.text).adds_to(known)] or lead


def fits(text: str, earlier: Sequence[Sentence], words: int) -> bool:
    return len(text.split()) + sum(len(sentence.text.split()) for sentence in earlier) <= words


def _quote(text: str, references: Sequence[Entry], origin: Entry) -> Sentence:
    copies = [entry.id for entry in references if entry is not origin and text in entry.sentences]
    return Sentence(text=shorten(text, MAX_SENTENCE_CHARACTERS), sources=[origin.id, *copies])
