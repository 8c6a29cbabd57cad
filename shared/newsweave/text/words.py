import re
from functools import lru_cache

WORD = re.compile(r"(?:[A-Z]\.){2,}|\d+(?:[.,:]\d+)+|\w+(?:['’&–-]\w+)*")
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{2,}")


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
# A pattern that begins with a plain character is searched for far more quickly.
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_SPELLED = re.compile(
    r"\b(?=[zotfsen])(?:(?:{})(?:[ -](?:{})\b)?|{})\b".format(
        *(listing.replace(" ", "|") for listing in (_TENS, _UNITS, f"{_TEENS} {_UNITS}"))
    )
)
_SCALE = re.compile(rf"(?=[dhtmb])(?:\b(?:{'|'.join(sorted(SCALE_WORDS))})s?|(?<=\d)(?:bn|m))\b")
_SCALE_NAMES = {"bn": "billion", "m": "million"}


def words(text: str) -> list[str]:
    found: list[str] = WORD.findall(text)
    if "'s" in text or "’s" in text:
        return [word if word.isalpha() else without_possessive(word) for word in found]
    return found


def length_in_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(text.split()) + (0 if text.isascii() else sum(map(len, UNSPACED_SCRIPT.findall(text))) // 2)


def without_possessive(word: str) -> str:
    return word[:-2] if word.endswith(("'s", "’s")) else word


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A crude root, enough to match "floods" with "flooding", and "two" with "2"."""
    root = word.lower().replace(".", "").replace(",", "")
    if root in NUMBER_WORDS:
        return NUMBER_WORDS[root]
    for ending in ("ing", "ies", "ied", "ed", "es", "s", "e", "y"):
        if root.endswith(ending) and len(root) - len(ending) >= 3:
            return root.removesuffix(ending)
    return root


def content_stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word.lower() not in FUNCTION_WORDS)


def share_found(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0


def with_digits(text: str) -> str:
    """Lower-case text with its figures in one spelling: "twenty-one" is "21", and "1,200" is "1200"."""
    return _SPELLED.sub(_digits, _THOUSANDS.sub("", text))


def _digits(spelled: re.Match[str]) -> str:
    return str(sum(int(NUMBER_WORDS[part]) for part in re.split("[ -]", spelled[0])))


def numbers(text: str) -> frozenset[str]:
    """The text's figures, and its words of scale such as "million"."""
    plain = with_digits(text.lower())
    scales = (_SCALE_NAMES.get(word, word) for word in _SCALE.findall(plain))
    return frozenset((*re.findall(r"\d+(?:[.,]\d+)*", plain), *scales))
