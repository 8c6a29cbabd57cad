"""Names are told by their capitals, which needs no model and works in any cased script."""

from functools import lru_cache

from newsweave.text.sentences import split_sentences
from newsweave.text.words import CALENDAR_WORDS, FUNCTION_WORDS, NUMBER_WORDS, words


@lru_cache(maxsize=50_000)
def is_name(word: str) -> bool:
    if len(word) > 1 and word.isupper():
        return True
    lower = word.lower()
    return any(map(str.isupper, word)) and not (
        lower in FUNCTION_WORDS or lower in CALENDAR_WORDS or lower in NUMBER_WORDS
    )


@lru_cache(maxsize=256)
def is_title_case(sentence: str) -> bool:
    """Whether capitals say nothing here, as in "Storm Closes Northern Ports"."""
    long_words = [word for word in words(sentence) if len(word) > 3 and word.lower() not in FUNCTION_WORDS]
    return len(long_words) > 2 and not any(word.islower() for word in long_words)


def name_words(text: str) -> frozenset[str]:
    """The words of the text's names, in lower case."""
    common = set(filter(str.islower, words(text)))
    sentences = split_sentences(text)
    telling = [sentence for sentence in sentences if not is_title_case(sentence)] or sentences
    found = {word.lower() for sentence in telling for word in filter(is_name, words(sentence))}
    return frozenset(word.replace(".", "") for word in found - common)
