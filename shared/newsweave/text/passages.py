"""The sentences of an article that can be quoted, and what each needs to be understood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from newsweave.text.antecedents import Antecedents, has_own_voice, leans_on_earlier_text, outside_quotes
from newsweave.text.error_pages import is_error_page
from newsweave.text.furniture import is_caption, is_prose, without_place_line
from newsweave.text.sentences import split_sentences
from newsweave.text.words import words

OPENING_PASSAGES = 4
TEASER_WORDS = 6


@dataclass(frozen=True)
class Passage:
    """One that `leans` can only follow the sentence before it. `needs` are stems that must come earlier."""

    text: str
    place: int
    leans: bool = False
    needs: frozenset[str] = frozenset()
    has_own_voice: bool = False


def passages(text: str) -> Iterator[Passage]:
    """Captions, credits, fragments and pieces of a longer quotation are left out.

    The text is read only as far as passages are asked for.
    """
    antecedents = Antecedents()
    for place, sentence in _outside_quotations(_sentences(text)):
        sentence = without_place_line(sentence)
        if is_prose(sentence):
            leans = leans_on_earlier_text(sentence) or antecedents.is_bridged(sentence)
            yield Passage(sentence, place, leans, antecedents.needs(sentence), has_own_voice(sentence))
            antecedents.add(sentence)


def best_opening(found: Sequence[Passage], known: frozenset[str] = frozenset()) -> int:
    """Which to begin with: the first that needs no more than the `known` stems, and is no teaser."""
    for at, passage in enumerate(found[:OPENING_PASSAGES]):
        is_teaser = passage.has_own_voice or (at + 1 < len(found) and _is_short_and_nameless(passage.text))
        if not (passage.leans or is_teaser) and passage.needs <= known:
            return at
    return 0


def _is_short_and_nameless(text: str) -> bool:
    return len(text.split()) <= TEASER_WORDS and text.isascii() and text[1:].islower()


def _sentences(text: str) -> Iterator[str]:
    paragraphs = [] if is_error_page(text) else text.splitlines()
    for paragraph in paragraphs:
        if paragraph and (len(paragraphs) == 1 or not is_caption(paragraph)):
            yield from split_sentences(paragraph)


def _outside_quotations(sentences: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Torn from its quotation marks and speaker, a claim would read as fact."""
    inside = False
    for place, sentence in enumerate(sentences):
        marks = sum(map(sentence.count, '"“”'))
        if marks % 2:
            last = max(map(sentence.rfind, '"“”'))
            inside = sentence[last] == "“" or (
                sentence[last] == '"' and sentence[last + 1 : last + 2].isalnum()
            )
        elif marks:
            inside = False
            if words(outside_quotes(sentence)):
                yield place, sentence
        elif not inside:
            yield place, sentence
