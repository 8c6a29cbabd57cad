"""Candidate keyphrases: names, and runs of other telling words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from newsweave.text.names import is_name, is_title_case
from newsweave.text.sentences import split_sentences
from newsweave.text.words import (
    CALENDAR_WORDS,
    FUNCTION_WORDS,
    NUMBER_WORDS,
    SCALE_WORDS,
    WORD,
    stem,
    without_possessive,
    word_set,
    words,
)

MAX_WORDS = 5
# Words so common in news that they say nothing about its subject.
_NEWS_FILLER = word_set("""
    according add agree announce approve area ask authority become begin call came cause city claim come
    confirm continue country current day dead die district dozen early eastern end expect first follow
    former found get give go group held hit hold hour include injure injury kill know large largest last
    late later leave left local made major make man men minute missing month morning multiple nearby new
    news next night northern number occur official old part people percent person plan province put reach
    region remain report reportedly result said say second see set show southern start state take tell third
    time today told took total town unknown use way week western woman women wound year yesterday
""")
_FILLER_STEMS = frozenset(map(stem, _NEWS_FILLER))
_NEVER = FUNCTION_WORDS | CALENDAR_WORDS | SCALE_WORDS | frozenset(NUMBER_WORDS)
_BEFORE_A_VERB = word_set(
    "to will would can could may might must should not also they he she it who which that"
)
_BEFORE_A_NOUN = word_set(
    "a an the its their his her of in on at for over after with from by during following"
)


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    is_name: bool

    def __str__(self) -> str:
        return " ".join(self.words)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(stem, self.words))


def phrases(text: str) -> list[Phrase]:
    """In the order of the text."""
    common = set(filter(str.islower, WORD.findall(text)))
    return [
        Phrase(run.words[-MAX_WORDS:], run.is_name)
        for sentence in split_sentences(text)
        for run in _runs(sentence, common)
    ]


def telling_words(text: str) -> list[str]:
    """The words that may say what the text is about, verbs included."""
    return [word for word in words(text) if _is_telling(word, named=False)]


def _runs(sentence: str, common: set[str]) -> Iterator[Phrase]:
    capitals_tell = not is_title_case(sentence)
    matches = list(WORD.finditer(sentence))
    opens_with_name = all(is_name(without_possessive(match[0])) for match in matches[:2])
    run: list[str] = []
    in_name, previous, end = False, "", 0
    for match in matches:
        word = without_possessive(match[0])
        named = capitals_tell and is_name(word) and (end > 0 or word.lower() not in common or opens_with_name)
        # A lone capital at the start may be any word.
        telling = _is_telling(word, named and end > 0) and (named or not _is_verb(word, previous, bool(run)))
        telling = telling or (named and word.lower() == "new")
        if run and (not telling or named != in_name or sentence[end : match.start()].strip()):
            yield Phrase(tuple(run), in_name)
            run = []
        if telling:
            run.append(word)
            in_name = named
        previous, end = word.lower(), match.start() + len(word)
    if run:
        yield Phrase(tuple(run), in_name)


@lru_cache(maxsize=50_000)
def _is_telling(word: str, named: bool) -> bool:
    lower = word.lower()
    if named:
        return len(word) > 1
    return len(word) > 2 and not word[0].isdigit() and lower not in _NEVER and stem(word) not in _FILLER_STEMS


def _is_verb(word: str, previous: str, continues_run: bool) -> bool:
    """A guess from English endings and the word before."""
    if previous in _BEFORE_A_VERB or word.endswith(("ed", "ly")):
        return True
    if word.endswith("ing"):
        return bool(previous) and previous not in _BEFORE_A_NOUN
    return continues_run and word.endswith("s") and not word.endswith(("ss", "us", "is"))
