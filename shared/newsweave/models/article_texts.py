from collections.abc import Sequence

from newsweave.schemas.article import Article
from newsweave.storage.entries import OPENING_CHARACTERS


def article_texts(article: Article, themes: Sequence[str]) -> tuple[str, str]:
    """What the encoder reads for an article's semantic view and for its theme view, which is never blank."""
    opening = article.opening(OPENING_CHARACTERS)
    return opening, ", ".join(themes) or opening
