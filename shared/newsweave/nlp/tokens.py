"""A text as the tagger's model reads it, and which of its tokens each kind of tag is predicted from.

Training and serving share this. Offsets count characters, and a range is a first and a last token.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from newsweave.nlp.sentences import sentence_spans

Span = tuple[int, int]
# The shape is (things to tag, ranges for each, 2).
Ranges = NDArray[np.intp]
# In a longer window, attention costs more than all else.
WINDOW_TOKENS = 256
OPENING_TOKENS = 56
_WORD = re.compile(r"[^\W_]+|\S")


class Tokens:
    """`text` is the title, if there is one, and the body on later lines. It must have a token."""

    def __init__(self, text: str, language: str, tokenizer: Tokenizer) -> None:
        encoding = tokenizer.encode(text)
        self.text = text
        self.sentences = sentence_spans(text, language)
        self.words = [match.span() for match in _WORD.finditer(text)]
        self._first, *self._ids, self._last = encoding.ids
        self._ends = np.array([end for _, end in encoding.offsets[1:-1]], np.intp)

    def __len__(self) -> int:
        return len(self._ids)

    def windows(self) -> Iterator[tuple[list[int], slice]]:
        """Whole sentences, each time after the text's opening, and where the new ones lie in the window."""
        breaks = (self._at([end - 1 for _, end in self.sentences]) + 1).tolist()
        start, opening = 0, min(breaks[:2][-1], OPENING_TOKENS)
        while start < len(self):
            before = [self._first, *self._ids[: min(start, opening)]]
            limit = start + WINDOW_TOKENS - len(before)
            end = min(max((at for at in breaks if start < at <= limit), default=limit), len(self))
            yield [*before, *self._ids[start:end], self._last], slice(len(before), -1)
            start = end

    def of_words(self, spans: Sequence[Span]) -> Ranges:
        first, last = self._bounds(spans)
        return _ranges((first, last))

    def of_boundaries(self, offsets: Sequence[int]) -> Ranges:
        """The token on either side."""
        before = self._at([offset - 1 for offset in offsets])
        after = np.minimum(before + 1, len(self) - 1)
        return _ranges((before, before), (after, after))

    def of_sentences(self, spans: Sequence[Span]) -> Ranges:
        first, last = self._bounds(spans)
        return _ranges((first, last), (first, first), (last, last))

    def of_article(self) -> Ranges:
        """All of it, its start and its end."""
        first, last = np.array([0]), np.array([len(self) - 1])
        edge = np.minimum(OPENING_TOKENS // 2, last)
        return _ranges((first, last), (first, edge), (last - edge, last))

    def _bounds(self, spans: Sequence[Span]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self._at([start for start, _ in spans]), self._at([end - 1 for _, end in spans])

    def _at(self, offsets: Sequence[int]) -> NDArray[np.intp]:
        return np.minimum(self._ends.searchsorted(offsets, "right"), len(self) - 1)


def pooled(states: Any, ranges: Any) -> Any:
    """The mean state of each range, side by side. Both are numpy's arrays, or both torch's."""
    first, last = ranges[..., 0], ranges[..., 1]
    sums = states.cumsum(0)
    means = (sums[last] - sums[first] + states[first]) / (last - first + 1)[..., None]
    return means.reshape(len(ranges), ranges.shape[1] * states.shape[1])


def _ranges(*parts: tuple[NDArray[np.intp], NDArray[np.intp]]) -> Ranges:
    return np.stack([np.stack(part, axis=1) for part in parts], axis=1)
