"""Quick themes, which need no model."""

from collections import Counter

from newsweave.schemas.article import Article
from newsweave.text.phrases import MAX_WORDS, Phrase, phrases
from newsweave.text.words import words

MAX_THEMES = 3
MAX_THEME_CHARACTERS = 80
CHARACTERS_READ = 1_200


def keyphrase_themes(article: Article) -> list[str]:
    """The best name, the best other phrase, and the next best of either. Early and repeated is best."""
    opening = article.opening(CHARACTERS_READ)
    found = phrases(opening)
    mentions = Counter(stem for phrase in found for stem in phrase.stems)

    def weight(place: int, phrase: Phrase) -> float:
        repetition = sum(mentions[stem] for stem in phrase.stems) / len(phrase.stems)
        return repetition * (1.5 if len(phrase.words) > 1 else 1) / (place + 4)

    ranked = [phrase for _, phrase in sorted(enumerate(found), key=lambda pair: -weight(*pair))]
    best_of_each_kind = {phrase.is_name: phrase for phrase in reversed(ranked)}
    chosen: list[Phrase] = []
    for phrase in [*sorted(best_of_each_kind.values(), key=ranked.index), *ranked]:
        if len(chosen) < MAX_THEMES and all(phrase.stems.isdisjoint(other.stems) for other in chosen):
            chosen.append(phrase)
    themes = [str(phrase) for phrase in chosen] or [" ".join(words(opening)[:MAX_WORDS]) or opening]
    return [theme[:MAX_THEME_CHARACTERS] for theme in themes]
