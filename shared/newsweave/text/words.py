import re
from functools import lru_cache

WORD = re.compile(r"(?:[A-Z]\.){2,}|\d+(?:[.,:]\d+)+|\w+(?:['’&–-]\w+)*")


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


FUNCTION_WORDS = word_set("""
    a about above across after again against all along also although am amid among an and another any are
    around as at away back be because been before behind being below between beyond both but by can could
    despite did do does down due during each either even ever every few following for from had has have
    having he her here hers herself him himself his how however i if in including inside into is it its
    itself just least less many may me meanwhile might more most much must my near nearly neither no nor not
    now of off on once only onto or other others our out outside over own per same several shall she should
    since so some still such than that the their them themselves then there these they this those though
    through throughout to too toward towards under until up upon us very via was we were what when where
    whether which while who whom whose why will with within without would yet you your
""")
_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = dict(
    zip(f"{_UNITS} {_TEENS} {_TENS}".split(), map(str, [*range(20), *range(20, 100, 10)]), strict=True)
)
SCALE_WORDS = word_set("dozen hundred thousand million billion trillion")
CALENDAR_WORDS = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december
""")


def words(text: str) -> list[str]:
    return [without_possessive(word) for word in WORD.findall(text)]


def without_possessive(word: str) -> str:
    return word[:-2] if word.endswith(("'s", "’s")) else word


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A crude root, enough to match "floods" with "flooding"."""
    root = word.lower().replace(".", "")
    for ending in ("ing", "ies", "ied", "ed", "es", "s", "e", "y"):
        if root.endswith(ending) and len(root) - len(ending) >= 3:
            return root.removesuffix(ending)
    return root


def content_stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word.lower() not in FUNCTION_WORDS)


def share_found(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0


def numbers(text: str) -> frozenset[str]:
    """Figures in one spelling, so that "two" equals "2" and "1,200" equals "1200"."""
    found = {figure.replace(",", "") for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
    for word in re.findall(r"[a-z]+", text.lower()):
        if word in NUMBER_WORDS or word.removesuffix("s") in SCALE_WORDS:
            found.add(NUMBER_WORDS.get(word, word))
    return frozenset(found)
