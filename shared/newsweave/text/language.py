from newsweave.schemas.article import Article
from newsweave.text.words import FUNCTION_WORDS, word_set, words

# These are everyday words of other European languages too.
_ENGLISH_ONLY = FUNCTION_WORDS - word_set(
    "a am an as at do for had her i in is me no of on over per so to was we"
)
MIN_SHARE = 0.07


def is_english(article: Article) -> bool:
    """Both the declared language, if any, and the text itself must say so."""
    if article.language and not article.language.lower().startswith("en"):
        return False
    found = words(article.opening(1_000).lower())
    return sum(word in _ENGLISH_ONLY for word in found) > MIN_SHARE * len(found)
