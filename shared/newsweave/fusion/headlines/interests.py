"""Which of an article's subjects, and which of its headlines, meets a reader's interests."""

import re
from collections.abc import Sequence

import numpy as np

from newsweave.storage.vectors import Encode, Vectors

# Cosines. Below the first, an interest has nothing to do with a text. One word scores low.
MIN_MATCH = 0.12
MIN_GAIN = 0.05
# An editor wrote the title, so it takes more than a slight preference to replace it.
MIN_MATCH_OVER_TITLE = 0.2
MIN_GAIN_OVER_TITLE = 0.1
_NEW_SUBJECT = re.compile(r"; |, (?:while|whereas|and separately,?) |(?<=。)")


def subjects(sentences: Sequence[str]) -> list[str]:
    return [part for sentence in sentences for part in _NEW_SUBJECT.split(sentence) if part]


def favourite(texts: Sequence[str], interests: Sequence[str], encode: Encode) -> str | None:
    """The text closest to an interest, if the interests clearly tell the texts apart."""
    if len(texts) < 2 or not interests:
        return None
    match = _match(texts, interests, encode)
    is_clear = match.max() >= max(MIN_MATCH, np.median(match) + MIN_GAIN)
    return texts[int(match.argmax())] if is_clear else None


def outdoes_title(text: str, title: str, interests: Sequence[str], encode: Encode) -> bool:
    new, old = _match([text, title], interests, encode)
    return bool(new >= max(MIN_MATCH_OVER_TITLE, old + MIN_GAIN_OVER_TITLE))


def _match(texts: Sequence[str], interests: Sequence[str], encode: Encode) -> Vectors:
    closest: Vectors = (encode(texts) @ encode(interests).T).max(axis=1)
    return closest
