"""Tells English from other languages, by the declared language and by the text itself."""

from functools import lru_cache

from newsweave.schemas.article import Article
from newsweave.text.sentences import without_addresses
from newsweave.text.words import FUNCTION_WORDS, word_set, words

# These are everyday words of other European languages too.
_ENGLISH_ONLY = FUNCTION_WORDS - word_set(
    "a am an as at do for had her i in is me no of on over per so to was we"
)
# Function words of the larger languages in Latin script that are no English words.
FOREIGN_FUNCTION_WORDS = word_set("""
    aan af al att au auf aus aux av avec che como con da dal dans das de dei del della dem den der des
    det di dla dos du een efter ein eine einer el en er es est et fra från för für het hun ikke il im
    inte ist jeg la las le les los med mit na nach nicht nie niet och og om op par para pas por pour på que
    qui se sich się som sur så te til ud um uma un una und une ve ved vom von voor yang ze zijn zu zum zur
""")
MIN_SHARE = 0.07
JUDGED_CHARACTERS = 1_000


def is_english(article: Article) -> bool:
    """Both the declared language, if any, and the text itself must say so."""
    found = words(article.opening(JUDGED_CHARACTERS).lower())
    return not is_foreign(article) and sum(word in _ENGLISH_ONLY for word in found) > MIN_SHARE * len(found)


def is_foreign(article: Article) -> bool:
    """Whether anything speaks against English. A bare headline is often neither this nor `is_english`."""
    if article.language and not article.language.lower().startswith(("en", "und")):
        return True
    return reads_foreign(article.opening(JUDGED_CHARACTERS))


@lru_cache(maxsize=2_048)
def reads_foreign(text: str) -> bool:
    found = words(without_addresses(text))
    english = sum(word.lower() in _ENGLISH_ONLY or word in ("of", "to") for word in found)
    # A capital marks a name in Latin script, and English news is full of foreign names.
    foreign = sum(
        word in FOREIGN_FUNCTION_WORDS or _has_foreign_letter(word, "\u0370" if word[0].isupper() else "\x80")
        for word in found
    )
    return foreign > english or (not english and len(found) > 25)


def _has_foreign_letter(word: str, first: str) -> bool:
    return not word.isascii() and any(letter >= first and letter.isalpha() for letter in word)
