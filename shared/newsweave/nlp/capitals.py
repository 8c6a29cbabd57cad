"""Names told by their capitals, for where the tagger is not at hand."""

from newsweave.nlp.dates import calendar_words
from newsweave.nlp.words import function_words, words


def is_name(word: str, language: str = "en") -> bool:
    if len(word) > 1 and word.isupper():
        return True
    is_common = word.lower() in function_words(language) or word.lower() in calendar_words(language)
    # German gives every noun a capital.
    return any(map(str.isupper, word)) and not is_common and language != "de"


def is_title_case(sentence: str) -> bool:
    """Whether capitals say nothing here, as in "Storm Closes Northern Ports"."""
    long_words = [word for word in words(sentence) if len(word) > 3 and word.lower() not in function_words()]
    return len(long_words) > 2 and not any(word.islower() for word in long_words)
