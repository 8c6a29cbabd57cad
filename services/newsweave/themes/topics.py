"""Gives articles their topics, each with an encoder that knows its language."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from newsweave.config.models import ModelSettings
from newsweave.nlp.language import JUDGED_CHARACTERS, LANGUAGES, UNKNOWN, language_of
from newsweave.nlp.topics import label
from newsweave.schemas.article import Article
from newsweave.storage.entries import OPENING_CHARACTERS
from newsweave.storage.vectors import Encode, Vectors
from newsweave.themes.classifier import TopicClassifier


class Themed(NamedTuple):
    """`themes` are in the article's language. `semantic` is its semantic view, if that is free text."""

    themes: list[str]
    topics: list[str]
    semantic: Vectors | None


def find_topics(settings: ModelSettings, encode: Encode, articles: Sequence[Article]) -> list[Themed]:
    """Reads no paid text. The first article that `encode` cannot read loads the sentence model."""
    own, found = own_classifier(settings, encode), []
    free = [each.for_readers() for each in articles]
    texts = [each.opening(OPENING_CHARACTERS) for each in free]
    languages = [language_of(each.opening(JUDGED_CHARACTERS), each.language) for each in free]
    vectors = encode(texts)
    foreign = (
        []
        if _is_multilingual(settings)
        else [at for at, language in enumerate(languages) if language not in ("en", UNKNOWN)]
    )
    judged = [(own, vector) for vector in vectors]
    if foreign:
        other = _sentence_classifier(settings.sentence_model)
        for at, vector in zip(foreign, other.encode([texts[at] for at in foreign]), strict=True):
            judged[at] = other, vector
    for at, (article, (classifier, vector)) in enumerate(zip(articles, judged, strict=True)):
        shown, likely = classifier.classify(vector, article.category)
        is_whole = texts[at] == article.opening(OPENING_CHARACTERS)
        found.append(
            Themed([label(each, languages[at]) for each in shown], likely, vectors[at] if is_whole else None)
        )
    return found


def own_classifier(settings: ModelSettings, encode: Encode) -> TopicClassifier:
    return _classifier(encode, LANGUAGES if _is_multilingual(settings) else ("en",))


def _is_multilingual(settings: ModelSettings) -> bool:
    return settings.multilingual or settings.encoder_model == settings.sentence_model


_classifier = lru_cache(maxsize=4)(TopicClassifier)


@lru_cache(maxsize=1)
def _sentence_classifier(name: str) -> TopicClassifier:
    from newsweave.models.encoder import Encoder

    return TopicClassifier(Encoder(name, "sentence_model").encode, LANGUAGES)
