"""How close a text comes to what an editor would write from the reference set."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log

from newsweave.storage.entries import Entry
from newsweave.text.words import CALENDAR_WORDS, FUNCTION_WORDS, stem, word_set, words

# A logistic regression on `Salience.features`, from `newsweave eval narratives --refit`.
WEIGHTS = (-3.93, -2.92, -0.37, 2.03, 0.24, 0.86, 0.41, 0.43, 0.21, 0.82, 0.0, 0.7, 0.21, 0.01)
SUMMARY_WORDS = 70
_COMMONEST = word_set("the a of to and in")
_FUNCTION_STEMS, _CALENDAR_STEMS = (frozenset(map(stem, each)) for each in (FUNCTION_WORDS, CALENDAR_WORDS))


@lru_cache(maxsize=10_000)
def tokens(text: str) -> Counter[str]:
    """Shared between callers, who must not change it."""
    return Counter(map(stem, words(text.replace("-", " "))))


class Salience:
    """What several sources say, say first, and say in their titles is what the story is about."""

    def __init__(self, references: Sequence[Entry]) -> None:
        texts = [" ".join(passage.text for passage in each.passages) for each in references]
        self.uses = Counter[str]()
        self._sources, self._titles, self._leads = Counter[str](), Counter[str](), Counter[str]()
        for entry in references:
            own = Counter[str]()
            for passage in entry.passages:
                own.update(tokens(passage.text))
            self.uses.update(own)
            self._sources.update(own.keys())
            self._titles.update(tokens(entry.article.title).keys())
            self._leads.update(tokens(entry.passages[0].text).keys())
        self._capitalised = {stem(word) for text in texts for word in words(text) if word[0].isupper()}
        self._length = log(1 + self.uses.total())
        self._chances: dict[tuple[str, int], float] = {}

    def gain(self, added: Counter[str], said: Counter[str]) -> float:
        """How many more of the editor's words are expected among `said` and `added` than `said`."""
        return sum(
            self._chance(token, said[token] + use)
            for token, count in added.items()
            for use in range(1, count + 1)
        )

    def features(self, token: str, use: int) -> list[float]:
        """Of the chance that the editor writes the word at least `use` times."""
        is_function = token in _FUNCTION_STEMS
        return [
            1,
            log(use),
            use > 1 and not is_function,
            log(1 + self.uses[token]),
            log(1 + self._sources[token]),
            log(1 + self._titles[token]),
            log(1 + self._leads[token]),
            token in self._capitalised,
            is_function,
            token in _COMMONEST,
            token in _CALENDAR_STEMS,
            token.isdigit(),
            log(len(token) + 1),
            self._length,
        ]

    def _chance(self, token: str, use: int) -> float:
        if (token, use) not in self._chances:
            odds = sum(weight * each for weight, each in zip(WEIGHTS, self.features(token, use), strict=True))
            self._chances[token, use] = 1 / (1 + exp(-odds))
        return self._chances[token, use]


def closeness(coverage: float, length: int) -> float:
    """The expected F1 of a text's words against the editor's."""
    return 2 * coverage / (length + SUMMARY_WORDS)
