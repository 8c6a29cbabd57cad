"""Words and their stems, for comparing the wording of two texts."""

import re
from functools import cache, lru_cache

import Stemmer
import stop_words

WORD = re.compile(r"(?:[A-Z]\.){2,}|\d+(?:[.,:]\d+)+|\w+(?:['’&–-]\w+)*")
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{2,}")
# The closed word classes. The libraries' English stop lists hold news words such as "fire" and "bill".
_ENGLISH_FUNCTION_WORDS = """
    a about above across after again against all along also although am amid among an and another any are
    around as at away back be because been before behind being below between beyond both but by can could
    despite did do does down due during each either even ever every few following for from had has have
    having he her here hers herself him himself his how however i if in including inside into is it its
    itself just least less many may me meanwhile might more most much must my near nearly neither no nor not
    now of off on once only onto or other others our out outside over own per same several shall she should
    since so some still such than that the their them themselves then there these they this those though
    through throughout to too toward towards under until up upon us very via was we were what when where
    whether which while who whom whose why will with within without would yet you your
"""


def words(text: str) -> list[str]:
    found: list[str] = WORD.findall(text)
    if "'s" in text or "’s" in text:
        return [word[:-2] if word.endswith(("'s", "’s")) else word for word in found]
    return found


def length_in_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(text.split()) + (0 if text.isascii() else sum(map(len, UNSPACED_SCRIPT.findall(text))) // 2)


@cache
def function_words(language: str = "en") -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH_FUNCTION_WORDS.split())
    return frozenset(stop_words.safe_get_stop_words(language))


@lru_cache(maxsize=100_000)
def stem(word: str, language: str = "en") -> str:
    """Snowball's, in lower case. A language that Snowball lacks keeps its endings."""
    plain = word.lower().replace(".", "").replace(",", "")
    try:
        # A stemmer has state, so threads cannot share one.
        return str(Stemmer.Stemmer(language, 0).stemWord(plain))
    except KeyError:
        return plain


def content_stems(text: str, language: str = "en") -> frozenset[str]:
    skipped = function_words(language)
    return frozenset(stem(word, language) for word in words(text) if word.lower() not in skipped)


def share_found(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0
