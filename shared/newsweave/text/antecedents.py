"""What an English sentence takes for granted from those before it."""

import re

from newsweave.text.words import CALENDAR_WORDS, FUNCTION_WORDS, stem, word_set, words

OPENING_WORDS = 6

_OPENS_BY_LEANING = re.compile(
    r"\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|but|and|so|yet|or|however|also|still|"
    r"then|now|instead|meanwhile|both|neither|such|another|others?|later|earlier|there|here|nor|some|none|"
    r"in (?:addition|response|fact|turn|doing so)|as a result|at the (?:same )?time|afterwards?|since then|"
    r"one of them|(?:\w+ ){1,3}later|separately|similarly|likewise|indeed|nevertheless|nonetheless)\b"
)
_POINTS_BACK = re.compile(
    r"\b(?:the|this|that) (?:same\b(?! \w+ as)|move|decision|announcement|incident|comments?|remarks?|"
    r"news(?=\W*$| came)|latter)\b(?! (?:to|by|of|that|in))|, however\b|\bthese\b(?! days)|, too\b"
)
_HE_OR_SHE = word_set("he she him his her")
_THEY = word_set("they their them")
_PERSONS = word_set("""
    man woman boy girl child teenager father mother son daughter husband wife president judge officer driver
    suspect gunman victim leader minister official candidate senator governor pope king queen spokesman
    spokeswoman lawyer teacher student doctor
""")
_HONORIFICS = word_set("mr mrs ms miss dr sir")
_QUOTED = re.compile(r'“[^”]*”|"[^"]*"')
_VOICE = word_set("I we We our Our you You your Your my My me us")
_DEFINITE = re.compile(r"\b[Tt]he ([a-z][a-z-]+)(?: ([a-z-]+))?")
_DESCRIBED = re.compile(r"The (?:[A-Z][a-z]+(?:an|at|ist|ive)|\d+-year-old)(?:,| [a-z]+ed\b| said\b)")
_FULL_NAME = re.compile(r"\b([A-Z][a-z]+)\.? (?:[A-Z]\. )?(?=([A-Z][a-z][\w-]*))")
# After these, a noun is explained where it stands.
_EXPLAINS = word_set("of to that in for who from between")
# Every reader knows which is meant.
_UNIQUE = frozenset(map(stem, word_set("""
    first last next past latest most second country nation world president government public state media
    week weekend year month day morning night time end way top former new federal coronavirus pandemic
""")))  # fmt: skip


class Antecedents:
    """Follows an article sentence by sentence."""

    def __init__(self) -> None:
        self._stems: set[str] = set()
        self._surnames: set[str] = set()

    def needs(self, sentence: str) -> frozenset[str]:
        """The stems of its bare surnames, and of each "the cliffs" that an earlier sentence brought in."""
        if not self._stems:
            return frozenset()
        bare = self._surnames.intersection(words(sentence)) - _surnames_in(sentence)
        needed = set(map(stem, bare))
        for first, second in _DEFINITE.findall(sentence):
            nouns = [stem(first)] if not second or second in FUNCTION_WORDS else [stem(first), stem(second)]
            if second not in _EXPLAINS and nouns[0] not in _UNIQUE:
                needed.update([noun for noun in nouns if noun in self._stems][:1])
        return frozenset(needed)

    def is_bridged(self, sentence: str) -> bool:
        """Whether its subject is "the Democrat" or "the report", which no earlier word names as such."""
        if not self._stems:
            return False
        subject = _DEFINITE.match(sentence)
        return bool(_DESCRIBED.match(sentence)) or bool(
            subject
            and subject[2] not in _EXPLAINS
            and stem(subject[1]) not in _UNIQUE
            and self._stems.isdisjoint(stem(each) for each in subject.groups() if each)
        )

    def add(self, sentence: str) -> None:
        self._stems.update(map(stem, words(sentence)))
        self._surnames.update(_surnames_in(sentence))


def leans_on_earlier_text(text: str) -> bool:
    """Whether it opens with a quotation or "but", or has "the move", or a "he" that it cannot explain."""
    if text.startswith(('"', "“")):
        return True
    own = outside_quotes(text)
    if _OPENS_BY_LEANING.match(own.lower()) or _POINTS_BACK.search(own.lower()):
        return True
    found = words(own)
    for at, word in enumerate(found):
        if word in _HE_OR_SHE:
            return not _may_hold_a_person(found[:at])
        if at < OPENING_WORDS and (word == "also" or (word in _THEY and not _may_hold_a_group(found[:at]))):
            return True
    return False


def has_own_voice(text: str) -> bool:
    """Whether the writer asks, exclaims, or speaks of "us" or to "you"."""
    own = outside_quotes(text)
    return "?" in own or "!" in own or not _VOICE.isdisjoint(re.findall(r"\w+", own))


def outside_quotes(text: str) -> str:
    return _QUOTED.sub("", text)


def _may_hold_a_person(before: list[str]) -> bool:
    """A capital at the very start is no sign of a name in "Authorities say he"."""
    return any(
        word.lower() in _PERSONS
        or (
            not word.islower()
            and word[0].isalpha()
            and word.lower() not in FUNCTION_WORDS
            and word.lower() not in CALENDAR_WORDS
            and (at > 0 or not word.endswith(("ies", "ors", "als", "ers", "ing", "Police")))
        )
        for at, word in enumerate(before)
    )


def _may_hold_a_group(before: list[str]) -> bool:
    content = [word for word in before if word.lower() not in FUNCTION_WORDS]
    return len(content) > 1 or any(word[0].isupper() for word in content)


def _surnames_in(sentence: str) -> set[str]:
    """The names that it gives after a first name or a title. "Mr" does not say who is meant."""
    return {
        name
        for before, name in _FULL_NAME.findall(sentence)
        if before.lower() not in FUNCTION_WORDS and before.lower() not in _HONORIFICS
    }
