"""Gives articles their topics, each with an encoder that knows its language."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cachetools.func import ttl_cache

from newsweave.config.errors import SetupError
from newsweave.config.models import ModelSettings
from newsweave.nlp.language import CONVINCING_CHARACTERS, JUDGED_CHARACTERS, LANGUAGES, UNKNOWN, language_of
from newsweave.nlp.topics import label
from newsweave.schemas.article import Article
from newsweave.storage.entries import OPENING_CHARACTERS
from newsweave.storage.vectors import Encode, Vectors
from newsweave.themes.classifier import TopicClassifier

log = logging.getLogger(__name__)
RETRY_SECONDS = 600


class Themed(NamedTuple):
    """`themes` are in the article's language. `semantic` is its semantic view, if that is free text.

    `topics` is None while the model for its language cannot be loaded.
    """

    themes: list[str]
    topics: list[str] | None
    semantic: Vectors | None


def find_topics(settings: ModelSettings, encode: Encode, articles: Sequence[Article]) -> list[Themed]:
    """Reads no paid text. The first article that `encode` cannot read loads the sentence model."""
    free = [each.for_readers() for each in articles]
    texts = [each.opening(OPENING_CHARACTERS) for each in free]
    found = []
    for article, shown, text, vector in zip(articles, free, texts, encode(texts), strict=True):
        language = language_of(shown.opening(JUDGED_CHARACTERS), article.language)
        semantic = vector if text == article.opening(OPENING_CHARACTERS) else None
        if _is_multilingual(settings) or not _is_foreign(text, language):
            topics = own_classifier(settings, encode).classify(vector, article.category)
        elif classifier := _foreign_classifier(settings.sentence_model):
            topics = classifier.classify(classifier.encode([text])[0], article.category)
        else:
            found.append(Themed([], None, semantic))
            continue
        found.append(Themed([label(each, language) for each in topics.shown], topics.likely, semantic))
    return found


def own_classifier(settings: ModelSettings, encode: Encode) -> TopicClassifier:
    return _classifier(encode, LANGUAGES if _is_multilingual(settings) else ("en",))


def _is_multilingual(settings: ModelSettings) -> bool:
    return settings.multilingual or settings.encoder_model == settings.sentence_model


def _is_foreign(text: str, language: str) -> bool:
    """A short ASCII text that seems to be in a rare language is usually an English headline."""
    is_sure = language in LANGUAGES or len(text) >= CONVINCING_CHARACTERS or not text.isascii()
    return is_sure and language not in ("en", UNKNOWN)


_classifier = lru_cache(maxsize=4)(TopicClassifier)


@ttl_cache(ttl=RETRY_SECONDS)
def _foreign_classifier(name: str) -> TopicClassifier | None:
    """A missing model must not hold up the English articles behind a foreign one."""
    try:
        return _classifier(_sentence_encoder(name), LANGUAGES)
    except SetupError as error:
        log.warning("Articles that are not in English get their topics later. %s", error)
        return None


@lru_cache(maxsize=1)
def _sentence_encoder(name: str) -> Encode:
    from newsweave.models.encoder import Encoder

    return Encoder(name, "sentence_model").encode
