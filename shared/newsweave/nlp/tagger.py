"""One pass of a multilingual model tags an article's genre, sentences, roles, names and datelines.

The model is a pretrained DeBERTa with a LoRA adapter and linear heads, which `tagger.safetensors` holds.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from newsweave.nlp.analysis import Name, NameKind, Passage, Role
from newsweave.nlp.tokens import Ranges, Span, Tokens, pooled
from newsweave.schemas.article import Genre

Floats = NDArray[np.float32]
WEIGHTS = Path(__file__).with_name("tagger.safetensors")
# The last layers have learned entailment alone, and do worse at these tasks.
LAYERS = 10
FLAGS = ("leans", "bare_claim", "provisional", "looks_back", "teaser")
# The labels of each head. Unless they are exclusive, each has its own probability.
HEADS: dict[str, tuple[str, ...]] = {
    "genre": get_args(Genre),
    "role": get_args(Role),
    "word": ("", "dateline", *get_args(NameKind)),
    "end": ("end",),
    "cut": ("cut",),
    "attribution": ("attribution",),
    "flags": FLAGS,
}
EXCLUSIVE = ("genre", "role", "word")
# Two sentences that stay joined do no harm, and half of one does.
MIN_END = 0.8
MIN_CUT = 0.7
MIN_CUT_IN_CLAUSE = 0.8
# A sentence that would not fit a headline or a push takes its best cut, even an unsure one.
MIN_NEEDED_CUT = 0.3
FITTING_CHARACTERS = 175
# To keep a clause too many costs little, and to lose a "police said" much.
MIN_ATTRIBUTION = 0.2
_AFTER_DATELINE = "-–—―:)|."


class TokenEncoder(Protocol):
    tokenizer: Tokenizer

    def states(self, tokens: list[int]) -> Floats: ...


class Tagged(NamedTuple):
    """`spans` say where each of the passages lies in the text. The title is one of them."""

    genres: dict[str, float]
    passages: list[Passage]
    spans: list[Span]


class Tagger:
    def __init__(self, encoder: TokenEncoder, weights: dict[str, Floats]) -> None:
        self._encoder = encoder
        self._heads = {
            name: [weights[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias")]
            for name in HEADS
        }

    def tag(self, text: str, language: str, title_length: int = 0) -> Tagged:
        tokens = Tokens(text, language, self._encoder.tokenizer)
        if not (len(tokens) and tokens.sentences):
            return Tagged({}, [], [])
        states = np.concatenate([self._encoder.states(ids)[new] for ids, new in tokens.windows()])

        def predict(head: str, ranges: Ranges) -> Floats:
            weight, bias = self._heads[head]
            odds = np.exp(np.clip(pooled(states, ranges) @ weight.T + bias, -60, 60))
            chances: Floats = odds / (odds.sum(axis=1, keepdims=True) if head in EXCLUSIVE else 1 + odds)
            return chances

        ends = predict("end", tokens.of_boundaries([end for _, end in tokens.sentences]))[:, 0]
        spans = _joined(text, tokens.sentences, ends.tolist(), title_length)
        tags = predict("word", tokens.of_words(tokens.words)).argmax(axis=1).tolist()
        after_words = tokens.of_boundaries([end for _, end in tokens.words])
        cuts, attributions = (predict(head, after_words)[:, 0].tolist() for head in ("cut", "attribution"))
        words = [
            _Word(*span, HEADS["word"][tag], *chances)
            for span, tag, *chances in zip(tokens.words, tags, cuts, attributions, strict=True)
        ]
        firsts = np.searchsorted([word.start for word in words], np.array(spans)).tolist()
        roles, flags = (predict(head, tokens.of_sentences(spans)) for head in ("role", "flags"))
        passages = [
            _passage(
                text,
                words[first:last],
                language,
                at,
                _labelled("role", roles[at]),
                _labelled("flags", flags[at]),
            )
            for at, (first, last) in enumerate(firsts)
        ]
        return Tagged(_labelled("genre", predict("genre", tokens.of_article())[0]), passages, spans)


class _Word(NamedTuple):
    start: int
    end: int
    tag: str
    cut: float
    attribution: float


def _labelled(head: str, chances: Floats) -> dict[str, float]:
    return {label: round(chance, 3) for label, chance in zip(HEADS[head], chances.tolist(), strict=True)}


def _joined(text: str, pieces: Sequence[Span], ends: Sequence[float], title_length: int) -> list[Span]:
    """Undoes the splits that the model does not take for a sentence's end. A title is never split."""
    spans = [pieces[0]]
    for (start, end), has_ended in zip(pieces[1:], ends, strict=False):
        gap = text[spans[-1][1] : start]
        if start < title_length or (has_ended < MIN_END and len(f"{gap}.".splitlines()) == 1):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    return spans


def _passage(
    text: str,
    words: Sequence[_Word],
    language: str,
    position: int,
    roles: dict[str, float],
    flags: dict[str, float],
) -> Passage:
    words = words[_dateline_length(text, words) :]
    start, end = (words[0].start, words[-1].end) if words else (0, 0)
    runs = (
        (tag, list(run)) for tag, run in groupby(words, lambda word: word.tag) if tag in get_args(NameKind)
    )
    names = [(tag, text[run[0].start : run[-1].end].strip(",;:- ")) for tag, run in runs]
    commas = [word for word in words if text[word.start] == ","]
    return Passage.model_validate(
        {
            "text": text[start:end],
            "language": language,
            "position": position,
            "roles": {role: chance for role, chance in roles.items() if chance},
            "cuts": [end - start for end in _cuts(text, words)],
            "attribution": next(
                (each.start - start for each in commas if each.attribution >= MIN_ATTRIBUTION), None
            ),
            "names": [Name(text=name, kind=kind) for kind, name in names if any(map(str.isalpha, name))],
            **flags,
        }
    )


def _cuts(text: str, words: Sequence[_Word]) -> list[int]:
    cuts = [
        word.end
        for word, after in pairwise(words[:-1])
        if word.cut >= (MIN_CUT_IN_CLAUSE if text[after.start].isalnum() else MIN_CUT)
    ]
    fitting = [word for word in words if word.end - words[0].start <= FITTING_CHARACTERS]
    if len(fitting) < len(words) and fitting and not (cuts and cuts[0] <= fitting[-1].end):
        best = max(fitting[len(fitting) // 2 :], key=lambda word: word.cut)
        return [best.end, *cuts] if best.cut >= MIN_NEEDED_CUT else cuts
    return cuts


def _dateline_length(text: str, words: Sequence[_Word]) -> int:
    """In words. A mark or its capitals set it off, and most of its words are tagged."""
    tagged = length = 0
    for at, word in enumerate(words[:-1], start=1):
        tagged += word.tag == "dateline"
        is_set_off = text[word.start] in _AFTER_DATELINE or (
            text[words[0].start : word.end].isupper()
            and word.end - word.start > 3
            and text[words[at].start].isalpha()
        )
        if word.tag == "dateline" and is_set_off and 2 * tagged > at:
            length = at
    return length
